//! A file of labelled questions: JSON Lines, a JSON list, or CSV.

use anyhow::{Context, Result, anyhow, bail, ensure};
use content::text::Encoding;
use content::text::table::Table;
use content::text::{self, words};
use serde_json::Value;
use std::path::Path;

const MAX_FILE_MEBIBYTES: u64 = 64;
const QUESTION: &[&str] = &["question", "questions", "query", "requete"];
const RELEVANT: &[&str] =
    &["relevant", "pertinent", "pertinents", "article", "articles", "article id"];
const ANSWER: &[&str] = &["answer", "answers", "reponse", "reponses"];
const KIND: &[&str] = &["kind", "type"];

#[derive(Default)]
pub struct Question {
    pub line: usize,
    pub text: String,
    /// The ids of the articles that answer it. With none, the right outcome is to abstain.
    pub relevant: Vec<String>,
    /// Phrases of those articles. An answer that holds one of them is complete.
    pub phrases: Vec<String>,
    /// Any label, such as "email". Figures are also given for each.
    pub kind: Option<String>,
}

/// A question file is read before confining, since it may be anywhere, and parsed after.
pub struct Unparsed {
    name: String,
    bytes: Vec<u8>,
}

pub fn read(file: &Path) -> Result<Unparsed> {
    let name = file.display().to_string();
    let bytes = crate::files::read_bounded(file, MAX_FILE_MEBIBYTES)
        .with_context(|| format!("cannot read the questions in {name}"))?;
    Ok(Unparsed { name, bytes })
}

impl Unparsed {
    /// `is_id` tells an id that holds a comma from a list of ids.
    pub fn parse(
        &self,
        encoding: &'static Encoding,
        is_id: impl Fn(&str) -> bool,
    ) -> Result<Vec<Question>> {
        let name = &self.name;
        let source = text::decode(&self.bytes, encoding)
            .map_err(|error| anyhow!("{name}: {error}; save it as UTF-8, or set data.encoding"))?;
        let source = unfenced(&source);
        let is_json = source.trim_start().starts_with(['{', '[']);
        let rows = if is_json { json(&source) } else { csv(&source) };
        let questions = rows.and_then(|rows| {
            let question = |(line, [text, relevant, answer, kind]): Row| {
                let text = text.as_str().filter(|text| !text.trim().is_empty());
                let text =
                    text.with_context(|| format!("{line}: it has no `question`; add its text"))?;
                let relevant = ids(&relevant, &is_id).with_context(|| {
                    format!(
                        "{line}: `relevant` must be a list of ids; write [] for a question to \
                     abstain on"
                    )
                })?;
                let phrases = phrases(&answer);
                let kind = kind.as_str().map(str::trim).filter(|kind| !kind.is_empty());
                let (text, kind) = (text.trim().to_owned(), kind.map(str::to_owned));
                Ok(Question { line, text, relevant, phrases, kind })
            };
            rows.into_iter().map(question).collect::<Result<Vec<_>>>()
        });
        let questions = questions.map_err(|error| anyhow!("{name}:{error}"))?;
        ensure!(!questions.is_empty(), "{name} has no question; add some");
        Ok(questions)
    }
}

/// A file that was pasted from a chat may stand in a code fence. Its lines keep their numbers.
fn unfenced(source: &str) -> String {
    let is_fence =
        |line: &str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
    let lines = || source.split_inclusive('\n');
    let first = lines()
        .position(|line| !line.trim().is_empty())
        .filter(|at| lines().nth(*at).is_some_and(is_fence));
    let last = lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
        .last()
        .filter(|(_, line)| first.is_some() && is_fence(line));
    let fences = [first, last.map(|(at, _)| at)];
    lines()
        .enumerate()
        .map(|(at, line)| if fences.contains(&Some(at)) { "\n" } else { line })
        .collect()
}

/// A line, with its question, ids, phrases and kind. An error's text starts with the line.
type Row = (usize, [Value; 4]);
const COLUMNS: [&[&str]; 4] = [QUESTION, RELEVANT, ANSWER, KIND];

fn json(source: &str) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let mut values = serde_json::Deserializer::from_str(source).into_iter::<Value>();
    let (mut line, mut counted) = (1, 0);
    while let Some(value) = values.next() {
        let value =
            value.map_err(|error| anyhow!("{}: {error}; correct the JSON", error.line()))?;
        line += text::line_at(&source[counted..], values.byte_offset() - counted) - 1;
        counted = values.byte_offset();
        for entry in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
            let field = |names: &[&str]| {
                let mut fields = entry.as_object().into_iter().flatten();
                let found = fields.find(|(name, _)| names.contains(&&*words::plain(name)));
                found.map(|(_, value)| value.clone()).unwrap_or_default()
            };
            rows.push((line, COLUMNS.map(field)));
        }
    }
    Ok(rows)
}

fn csv(source: &str) -> Result<Vec<Row>> {
    let columns = |cells: &[String]| {
        let column = |names: &[&str]| {
            names.iter().find_map(|name| cells.iter().position(|cell| words::plain(cell) == *name))
        };
        Some(COLUMNS.map(column))
            .filter(|[question, relevant, ..]| question.and(*relevant).is_some())
    };
    let table = Table::delimited(source, |cells| columns(cells).is_some());
    let Some((places, table)) =
        table.and_then(|table| Some((columns(&table.header.cells)?, table)))
    else {
        bail!(
            "1: no header with the columns `question` and `relevant`; add one, or use JSON Lines"
        );
    };
    let mut rows = Vec::new();
    for row in table.rows {
        if let Some(fault) = row.fault {
            bail!("{}: {fault}", row.line);
        }
        let cell = |column: Option<usize>| {
            column.and_then(|at| row.cells.get(at)).map_or("", |cell| cell.trim()).into()
        };
        rows.push((row.line, places.map(cell)));
    }
    Ok(rows)
}

/// One text may hold a phrase on each line.
fn phrases(answer: &Value) -> Vec<String> {
    match answer {
        Value::Null | Value::Bool(_) | Value::Object(_) => Vec::new(),
        Value::Number(number) => vec![number.to_string()],
        Value::String(text) => text
            .lines()
            .filter(|line| line.contains(char::is_alphanumeric))
            .map(str::to_owned)
            .collect(),
        Value::Array(list) => list.iter().flat_map(phrases).collect(),
    }
}

fn ids(relevant: &Value, is_id: &impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let mut found = match relevant {
        Value::Number(id) => vec![id.to_string()],
        Value::String(id) if is_id(id.trim()) => vec![id.trim().to_owned()],
        Value::String(list) => {
            let separates = |letter: char| letter.is_whitespace() || ",;|[]\"'".contains(letter);
            list.split(separates).filter(|id| !id.is_empty()).map(str::to_owned).collect()
        }
        Value::Array(list) => {
            list.iter().map(|id| ids(id, is_id)).collect::<Option<Vec<_>>>()?.concat()
        }
        _ => return None,
    };
    found.sort();
    found.dedup();
    Some(found)
}
