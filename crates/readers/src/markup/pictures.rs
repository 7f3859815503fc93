//! Tags that show a picture. Alone on its line, one takes no word out of a sentence.

const NAMES: &str = "image img picture figure screenshot photo icon svg gif";

/// Going by the end of a name such as `ThemedImage` or `image.html`, or by a file's ending.
pub fn is_picture(name: &str) -> bool {
    let name = name.to_lowercase();
    let stem = name.trim_end_matches(".html").trim_end_matches(".liquid");
    NAMES.split(' ').chain([".png", ".jpg", ".jpeg", ".webp"]).any(|known| stem.ends_with(known))
}

/// `before` and `after` are the text around a tag. The mark of a list or a quotation may open its line.
pub fn is_alone(before: &str, after: &str) -> bool {
    let (before, after) = (
        before.trim_end_matches([' ', '\t', '>', '-', '*']),
        after.trim_start_matches([' ', '\t']),
    );
    (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'))
}

/// As the description of an HTML image is written.
pub fn text(description: &str) -> String {
    match description.trim() {
        "" => String::new(),
        words => format!("[{words}]"),
    }
}
