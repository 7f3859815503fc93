//! The file's properties.

use crate::documents::document::Document;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object, ObjectIdentifier};

const STANDARD_KEYS: &str =
    "Title Author Subject Keywords Creator Producer CreationDate ModDate Trapped";

/// Where PDFDocEncoding differs from Latin-1, from 0x80.
const HIGH_CODES: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

pub fn catalog(pdf: &Pdf) -> Dict<'_> {
    pdf.xref().get(pdf.xref().root_id()).unwrap_or_default()
}

pub fn read(pdf: &Pdf, bytes: &[u8]) -> Document {
    let catalog = catalog(pdf);
    let title = pdf.metadata().title.as_deref().map(decode).filter(|title| !title.is_empty());
    let mut properties = Vec::new();
    properties.extend(value(&catalog, b"Lang").map(|tag| ("language".to_owned(), tag)));
    let info: Dict = info_id(bytes).and_then(|id| pdf.xref().get(id)).unwrap_or_default();
    let mut keys: Vec<Name> = info.keys().collect();
    keys.sort_by_key(|key| key.to_vec());
    for key in keys {
        let name = String::from_utf8_lossy(&key).into_owned();
        if !STANDARD_KEYS.split(' ').any(|standard| standard == name) {
            properties.extend(value(&info, &key).map(|value| (name, value)));
        }
    }
    Document { title, properties, has_hidden_text: hides_a_layer(&catalog), ..Document::default() }
}

/// The interpreter skips such a layer silently, so any is taken to hold text.
fn hides_a_layer(catalog: &Dict) -> bool {
    let view = catalog.get::<Dict>("OCProperties").and_then(|layers| layers.get::<Dict>("D"));
    view.is_some_and(|view| {
        view.get::<Array>("OFF").is_some_and(|off| off.raw_iter().next().is_some())
            || view.get::<Name>("BaseState").is_some_and(|state| &*state == b"OFF")
    })
}

/// The parser exposes only the standard keys. A trailer is never compressed, and the last counts.
fn info_id(bytes: &[u8]) -> Option<ObjectIdentifier> {
    let mut keys = bytes.windows(5).enumerate().rev().filter(|(_, key)| key == b"/Info");
    keys.find_map(|(at, _)| {
        let rest: String = bytes.get(at + 5..)?.iter().take(40).map(|&b| char::from(b)).collect();
        let mut words = rest.split_ascii_whitespace();
        let id = ObjectIdentifier::new(words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        words.next()?.starts_with('R').then_some(id)
    })
}

fn value(dict: &Dict, key: &[u8]) -> Option<String> {
    let value = match dict.get::<Object>(key)? {
        Object::String(text) => decode(text.as_bytes()),
        Object::Name(name) => String::from_utf8_lossy(&name).into_owned(),
        Object::Boolean(flag) => flag.to_string(),
        Object::Number(number) => number.as_f64().to_string(),
        _ => return None,
    };
    Some(value).filter(|value| !value.is_empty())
}

pub fn string(dict: &Dict, key: &str) -> Option<String> {
    dict.get::<object::String>(key).map(|text| decode(text.as_bytes()))
}

fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let high = |byte: u8| HIGH_CODES.chars().nth(byte.checked_sub(0x80)?.into());
    let text = match bytes {
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        _ => bytes.iter().map(|&byte| high(byte).unwrap_or(byte.into())).collect(),
    };
    text.replace(char::is_control, " ").trim().to_owned()
}
