//! The YAML, TOML or JSON block that opens a page.

use super::record::{Pairs, Record};
use content::text::{self, pattern, text_of};
use content::{Unreadable, field};
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 32;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^[\w-]+: +("(?:[^"\\]|\\(?s:.))*"|'(?:[^']|'')*')"#));
static STRAY_VETO: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?im)(^|[{,])\s*"?(draft"?\s*[:=]\s*true|published"?\s*[:=]\s*false|status"?\s*[:=]\s*"?(draft|hidden))"#,
    )
});

/// The fields, and the rest of the page. A block that cannot be read withholds the page, since
/// it may say `draft`.
pub fn split(source: &str) -> Result<(Record, &str), Unreadable> {
    // Some tools put a licence or a blank line first.
    let page = source.trim_start();
    let page = match page.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        Some((_, after)) if after.trim_start().starts_with(['-', '+']) => after.trim_start(),
        _ => page,
    };
    if page.strip_prefix('{').is_some_and(|fields| fields.trim_start().starts_with('"')) {
        return json(page);
    }
    let (first, rest) = page.split_once('\n').unwrap_or((page, ""));
    let fence = first.trim_end();
    if !matches!(fence, "---" | "+++") {
        let opening = text::prefix(page.split("\n\n").next().unwrap_or_default(), 2000);
        if STRAY_VETO.is_match(opening) && !opening.contains('`') {
            let remedy = "it opens with approval fields that are not front matter; put them between two \
             lines of ---";
            return Err(Unreadable(1, remedy.to_owned()));
        }
        return Ok((Record::new(), source));
    }
    let opening = text::line_at(source, source.len() - page.len());
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if length > MAX_BYTES {
            break;
        }
        if line.trim_end() == fence || (line.trim_end(), fence) == ("...", "---") {
            let block = &rest[..length];
            let fields = if fence == "---" { yaml(block) } else { toml(block) };
            let fields = fields.map_err(|Unreadable(line, cause)| {
                Unreadable(
                    opening + line,
                    format!(
                        "its front matter is faulty ({cause}); correct it, and quote any value \
                 that has a colon"
                    ),
                )
            })?;
            return Ok((fields, &rest[length + line.len()..]));
        }
        length += line.len();
    }
    Err(Unreadable(
        opening,
        format!("its front matter does not end within 1 MiB; close it with a line of {fence}"),
    ))
}

/// Hugo's JSON has no fences. Its `id` is passed over, since such a page is served under its path.
fn json(page: &str) -> Result<(Record, &str), Unreadable> {
    let mut stream = serde_json::Deserializer::from_str(page).into_iter();
    let Some(Ok(Pairs(mut fields))) = stream.next() else {
        return Err(Unreadable(
            1,
            "it opens with faulty JSON; correct it, or put it in a code block".to_owned(),
        ));
    };
    fields.retain(|(name, _)| field::key(name) != "id");
    Ok((fields, &page[stream.byte_offset()..]))
}

fn toml(block: &str) -> Result<Record, Unreadable> {
    fn json(value: toml::Value) -> Value {
        match value {
            toml::Value::String(text) => text.into(),
            toml::Value::Array(items) => items.into_iter().map(json).collect(),
            toml::Value::Table(fields) => {
                fields.into_iter().map(|(name, value)| (name, json(value))).collect()
            }
            other => other.to_string().into(),
        }
    }
    let table: toml::Table = block.parse().map_err(|error: toml::de::Error| {
        Unreadable(
            text::line_at(block, error.span().map_or(0, |span| span.start)),
            error.message().trim().to_owned(),
        )
    })?;
    Ok(table.into_iter().map(|(name, value)| (name, json(value))).collect())
}

/// Built from the parser's events, so that each scalar stays as it is written: the title 1.10
/// is not the number 1.1, and no alias can multiply the text.
pub fn yaml(block: &str) -> Result<Record, Unreadable> {
    // Jekyll lets a quoted text go on at the margin, where YAML 1.2 wants an indent.
    let block = QUOTED.replace_all(block, |field: &Captures| field[0].replace('\n', "\n "));
    let mut events = Events(Parser::new_from_str(&block), 1);
    loop {
        match events.next()? {
            Event::StreamStart | Event::DocumentStart => {}
            Event::StreamEnd => return Ok(Record::new()),
            Event::MappingStart(..) => return events.fields(0),
            _ => return Err(events.fault("expected lines of `name: value`")),
        }
    }
}

/// The parser, and the line that it has reached.
struct Events<'a>(Parser<std::str::Chars<'a>>, usize);

impl Events<'_> {
    fn next(&mut self) -> Result<Event, Unreadable> {
        let (event, mark) = self
            .0
            .next_token()
            .map_err(|error| Unreadable(error.marker().line(), error.info().to_owned()))?;
        self.1 = mark.line();
        Ok(event)
    }

    fn fault(&self, cause: &str) -> Unreadable {
        Unreadable(self.1, cause.to_owned())
    }

    fn fields(&mut self, depth: usize) -> Result<Record, Unreadable> {
        let mut fields = Record::new();
        while let Some(name) = self.value(depth)? {
            let name = text_of(&name);
            fields.push((name, self.value(depth)?.unwrap_or_default()));
        }
        Ok(fields)
    }

    /// A repeated name keeps both values, since the first may be a marking.
    fn mapping(&mut self, depth: usize) -> Result<Value, Unreadable> {
        let mut mapping = serde_json::Map::new();
        for (name, value) in self.fields(depth)? {
            match mapping.get_mut(&name) {
                Some(earlier) if *earlier != value => {
                    *earlier = Value::Array(vec![earlier.take(), value])
                }
                _ => drop(mapping.insert(name, value)),
            }
        }
        Ok(mapping.into())
    }

    /// The next value, or none at the end of its list or mapping.
    fn value(&mut self, depth: usize) -> Result<Option<Value>, Unreadable> {
        Ok(Some(match self.next()? {
            _ if depth > MAX_DEPTH => return Err(self.fault("it is nested over 32 levels deep")),
            Event::Scalar(text, TScalarStyle::Plain, ..) if matches!(&*text, "" | "~" | "null") => {
                Value::Null
            }
            Event::Scalar(text, ..) => text.into(),
            Event::SequenceStart(..) => std::iter::from_fn(|| self.value(depth + 1).transpose())
                .collect::<Result<_, _>>()?,
            Event::MappingStart(..) => self.mapping(depth + 1)?,
            Event::Alias(_) => return Err(self.fault("aliases such as *name are not read")),
            _ => return Ok(None),
        }))
    }
}
