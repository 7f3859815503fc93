//! What an icon says, going by its name.

/// A tick or a cross, for a name such as "fa-check", "CheckIcon" or "circle-xmark".
pub fn mark(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase().replace("icon", "");
    name.split(['-', '_', ' ']).find_map(|word| match word {
        "check" | "checkmark" | "tick" | "yes" => Some("✓"),
        "times" | "xmark" | "cross" | "close" | "x" | "no" => Some("✗"),
        _ => None,
    })
}

/// The same, where the name says nothing else: "fa-user-check" and "cross-sell" are other pictures.
pub fn mark_by_every_word(name: &str) -> Option<&'static str> {
    const PLAIN: &str =
        "fa bi glyph lucide mdi oct circle square fill solid outline o lg red green mark";
    let bare = name.to_lowercase().replace("icon", "");
    let is_plain = |word: &str| word.is_empty() || PLAIN.split(' ').any(|plain| plain == word);
    let mut words = bare.split(['-', '_', ' ']);
    mark(name).filter(|_| words.all(|word| is_plain(word) || mark(word).is_some()))
}

/// `before` is the text up to the icon. One that opens a line or a heading is only decoration.
pub fn text(name: &str, before: &str) -> String {
    let is_a_word =
        before.trim_end_matches(' ').ends_with(|last: char| last.is_alphanumeric() || last == '|');
    match (mark(name), name.trim_end_matches("Icon")) {
        (Some(mark), _) => mark.to_owned(),
        _ if !is_a_word => String::new(),
        (_, "") => "[icon]".to_owned(),
        (_, name) => format!("[{name} icon]"),
    }
}
