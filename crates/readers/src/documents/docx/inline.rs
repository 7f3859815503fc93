//! Writes the spans of a paragraph as Markdown, escaping only what would be read as markup.

use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    Plain,
    Bold,
    Struck,
}

#[derive(Clone)]
pub struct Span {
    pub text: String,
    pub emphasis: Emphasis,
    pub link: Option<Rc<str>>,
}

pub fn plain(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}

/// One for each line of the paragraph that is not blank.
pub fn lines(spans: &[Span]) -> Vec<String> {
    let (mut lines, mut open) = (Vec::new(), Vec::<Span>::new());
    for span in spans {
        for (at, text) in span.text.split('\n').enumerate() {
            if at > 0 {
                lines.push(line(&std::mem::take(&mut open)));
            }
            // Word splits runs anywhere, and the emphasis of a space cannot be seen.
            let joins = |last: &Span| {
                text.trim().is_empty() || (last.emphasis == span.emphasis && last.link == span.link)
            };
            match open.last_mut() {
                Some(last) if joins(last) => last.text += text,
                None if text.trim().is_empty() => {}
                _ => open.push(Span {
                    text: text.to_owned(),
                    emphasis: span.emphasis,
                    link: span.link.clone(),
                }),
            }
        }
    }
    lines.push(line(&open));
    lines.retain(|line| !line.is_empty());
    lines
}

fn line(spans: &[Span]) -> String {
    let mut out = String::new();
    let mut groups = spans.chunk_by(|a, b| a.emphasis == b.emphasis).peekable();
    while let Some(group) = groups.next() {
        let mut text = String::new();
        group.iter().for_each(|span| write_span(span, &mut text));
        let (lead, core, trail) = split_spaces(&text);
        out += lead;
        let next = groups.peek().and_then(|group| group.first());
        let after = trail.chars().chain(next.and_then(|span| span.text.chars().next())).next();
        let fits = flanks(core.chars().next(), out.chars().next_back())
            && flanks(core.chars().next_back(), after);
        let (open, close) = match group.first().map(|span| span.emphasis) {
            Some(Emphasis::Bold) if fits => ("**", "**"),
            Some(Emphasis::Struck) if fits => ("~~", "~~"),
            // Striking out reverses the meaning, so it is worth a space.
            Some(Emphasis::Struck) => (" ~~", "~~ "),
            _ => ("", ""),
        };
        out += open;
        append(&mut out, core);
        out.extend([close, trail]);
    }
    out.trim().to_owned()
}

/// Whether a delimiter between these two characters counts as one.
fn flanks(inside: Option<char>, outside: Option<char>) -> bool {
    let is_clear = |c: char| c.is_whitespace() || c.is_ascii_punctuation();
    outside != Some('*')
        && (inside.is_some_and(char::is_alphanumeric) || outside.is_none_or(is_clear))
}

fn split_spaces(text: &str) -> (&str, &str, &str) {
    let (rest, core) = (text.trim_start(), text.trim());
    (text.strip_suffix(rest).unwrap_or_default(), core, rest.strip_prefix(core).unwrap_or_default())
}

/// Keeps two harmless pieces from making a link or a picture together.
fn append(out: &mut String, text: &str) {
    if out.ends_with(']') && text.starts_with('(') {
        out.push('\\');
    } else if out.ends_with('!') && text.starts_with('[') {
        out.insert(out.len() - 1, '\\');
    }
    *out += text;
}

fn write_span(span: &Span, out: &mut String) {
    let Some(link) = &span.link else { return append(out, &escape(&span.text)) };
    let (lead, core, trail) = split_spaces(&span.text);
    let mut address = String::new();
    for c in link.chars() {
        match c {
            '\0'..=' ' | '\x7F' | '<' | '>' | '\\' | '|' | '`' => {
                address += &format!("%{:02X}", u32::from(c))
            }
            '(' | ')' => address.extend(['\\', c]),
            _ => address.push(c),
        }
    }
    *out += lead;
    append(out, &format!("[{}]({address})", escape(core).replace('[', "\\[").replace(']', "\\]")));
    *out += trail;
}

pub fn escape(text: &str) -> String {
    let mut out = String::new();
    let (mut rest, mut before) = (text.chars(), None);
    while let Some(c) = rest.next() {
        let after = rest.clone().next();
        let is_between =
            |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let is_markup = match c {
            '`' => true,
            '*' | '~' => !is_between(char::is_whitespace),
            '_' => !is_between(char::is_alphanumeric) && !is_between(char::is_whitespace),
            '\\' => after.is_none_or(|c| c.is_ascii_punctuation() || c.is_whitespace()),
            '<' => !after.is_some_and(char::is_whitespace),
            '&' => rest.clone().find(|&c| c != '#' && !c.is_ascii_alphanumeric()) == Some(';'),
            '(' => before == Some(']'),
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(c);
        before = Some(c);
    }
    out
}

/// Keeps a line from starting a heading, quotation, list, rule, table or link definition.
pub fn guard(line: &str) -> String {
    let is_gap = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t']);
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = line.strip_suffix(after_digits).unwrap_or_default();
    if !digits.is_empty() && after_digits.strip_prefix(['.', ')']).is_some_and(is_gap) {
        return format!("{digits}\\{after_digits}");
    }
    let is_markup = line.starts_with('>')
        || (line.starts_with('#') && is_gap(line.trim_start_matches('#')))
        || line.strip_prefix(['-', '+']).is_some_and(is_gap)
        || line.chars().all(|c| "-=|: ".contains(c));
    if is_markup {
        format!("\\{line}")
    } else if line.starts_with('[') {
        line.replace("]:", "]\\:")
    } else {
        line.to_owned()
    }
}
