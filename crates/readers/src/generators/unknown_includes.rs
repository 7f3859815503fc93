//! Tags that bring in another file, in forms that are not followed. Each leaves a hole.

use super::rendering::Rendering;
use crate::markup::{code, pictures};
use content::text::pattern;
use regex::Regex;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        // MyST, and a code block that is filled from a file.
        r"(?m)(?<fence>```+(?:\{(?:literal)?include\} .*\n(?:[ \t]*:.*\n)*|\w* .*(?-u:\b)file=.*\n)\s*```+)",
        // mdBook reads its tag inside code too.
        r"|(?<mdbook>\{\{ *#(?:include|rustdoc_include|playground) [^{}\n]*\}\})",
        r"|!\[\[(?<embedded>[^\[\]\n|]+)[^\[\]\n]*\]\]",
        r"|^(?<margin>[ \t]*)(?:<<< *[@./\w]\S*[./]\S.*|\.\. (?:literal)?include::.*(?:\n +:.*)*|include::\S+\[.*\]",
        r#"|[!@#](?i:include)[ (]+["']?\S+\.\w+.*|@import +["'].*|@\[code.*\]\(.*\)"#,
        r"|::+ *\{?(?:literal)?include[ {}\[].*|:::code .*source=.*)",
        r"|\[!(?i:include|code)[\w-]* *\[[^\[\]\n]*\]\([^()\n]*\)\]",
        r"|(?:\{%-?|\{\{[<%])\s*(?:render|partial|snippet|reuse|transclude|[\w-]*include[\w-]*)\s[^{}]*(?:\{\{[^{}]*\}\}[^{}]*)*[%>]\}\}?",
        r"|<%[-=]?\s*(?:include|render|partial)[ (][^<>\n]*%>|<!--\s*#include [^<>]*-->",
        r"|<(?:Include|Partial|xi:include|include)\s[^<>]*/>",
    ))
});

/// `comments` are in order.
pub fn marked<'a>(
    source: Cow<'a, str>,
    comments: &[Range<usize>],
    page: &mut Rendering,
) -> Cow<'a, str> {
    code::replaced(source, page.is_mdx, &TAG, |tag, source, is_in_code| {
        let span = tag.get_match().range();
        let (before, after) = (&source[..span.start], &source[span.end..]);
        let is_alone = pictures::is_alone(before, after);
        let is_read =
            !is_in_code || (is_alone && tag.name("fence").or(tag.name("mdbook")).is_some());
        if !is_read || before.ends_with('\\') || code::holds(comments, span.start) {
            return None;
        }
        if is_alone
            && tag.name("embedded").is_some_and(|file| {
                file.as_str().contains('.') && pictures::is_picture(file.as_str())
            })
        {
            return Some(String::new());
        }
        page.reading(&tag[0]);
        let remedy =
            "this form is not followed, so write its text in the page, or give the page as HTML";
        let hole = page.hole("include", tag[0].trim().trim_matches('`'), remedy);
        Some(format!("{}{hole}", tag.name("margin").map_or("", |margin| margin.as_str())))
    })
}
