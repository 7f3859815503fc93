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
