//! Named values, as any format gives them.

use content::text::text_of;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use std::marker::PhantomData;

/// Names and values, in the file's order. A name may repeat.
pub type Record = Vec<(String, Value)>;

pub fn from_json(text: &str) -> serde_json::Result<Record> {
    serde_json::from_str(text).map(|Pairs(fields)| fields)
}

/// What a value is called, one name a line. An API's object has ids and authors beside its name.
pub fn names_in(value: &Value) -> String {
    let each = |items: &mut dyn Iterator<Item = &Value>| {
        items.map(names_in).collect::<Vec<_>>().join("\n")
    };
    match value {
        Value::Array(items) => each(&mut items.iter()),
        Value::Object(fields) => {
            // Notion keeps a property's value under the name of its type.
            let typed = fields.get("type").and_then(Value::as_str);
            let mut own = typed.into_iter().chain(["value", "name", "title", "label"]);
            match own.find_map(|name| fields.get(name)) {
                Some(own) => names_in(own),
                // As in {"type": "private"}, which must not read as blank.
                None if !fields.values().any(Value::is_array)
                    && let Some(kind) = typed =>
                {
                    kind.to_owned()
                }
                None => {
                    each(&mut fields.values().filter(|inner| typed.is_none() || inner.is_array()))
                }
            }
        }
        other => text_of(other),
    }
}

/// A list comes as an array, or as one text with `separators`.
pub fn items_of(value: &Value, separators: &[char]) -> Vec<String> {
    let separates =
        |letter: char| letter == '\n' || (value.is_string() && separators.contains(&letter));
    let names = names_in(value);
    names
        .split(separates)
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

/// An object with its repeated names kept, so that a second `draft` cannot hide the first.
pub struct Pairs<T>(pub Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pairs<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Collect(PhantomData))
    }
}

struct Collect<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Collect<T> {
    type Value = Pairs<T>;

    fn expecting(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Pairs<T>, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Pairs)
    }
}
