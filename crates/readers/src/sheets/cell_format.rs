//! A workbook's cell as text.

use calamine::{Data, DataRef, NumberFormat};
use content::text;

/// As a spreadsheet displays it under `format`, where that can be told.
pub fn displayed(value: &DataRef, format: &str, counts_from_1904: bool) -> Option<String> {
    const DAYS_TO_1904: f64 = 1462.0;
    // This format hides any value.
    if format == ";;;" {
        return Some(String::new());
    }
    let number = match value {
        DataRef::Float(number) => *number,
        DataRef::Int(number) => *number as f64,
        DataRef::DateTime(moment)
            if follows_the_readers_settings(format) && moment.is_datetime() =>
        {
            return None;
        }
        DataRef::DateTime(moment) => {
            moment.as_f64()
                + if counts_from_1904 && moment.is_datetime() && moment.as_f64() >= 1.0 {
                    DAYS_TO_1904
                } else {
                    0.0
                }
        }
        _ => return None,
    };
    let is_general = format.is_empty() || format.eq_ignore_ascii_case("general") || format == "@";
    let shown = (!is_general).then(|| ssfmt::format_default(number, format).ok())??;
    Some(shown.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// A format's code. calamine has none for the built-in ones in dollars.
pub fn code(format: &NumberFormat) -> &str {
    match (&*format.format_code, format.format_id) {
        ("General", Some(5 | 6 | 42)) => "$#,##0;($#,##0)",
        ("General", Some(7 | 8 | 44)) => "$#,##0.00;($#,##0.00)",
        (code, _) => code,
    }
}

/// The built-in short dates, and names of months in another language than English.
fn follows_the_readers_settings(format: &str) -> bool {
    let locale = format.split_once("[$-").and_then(|(_, rest)| rest.split(']').next());
    let is_foreign = locale.is_some_and(|code| !code.ends_with("09") && !code.starts_with("en"));
    is_foreign
        || ["mm-dd-yy", "m/d/yy", "m/d/yyyy", "mm/dd/yyyy h:mm", "m/d/yy h:mm"].contains(&format)
}

/// The sign in "[$CHF-100C]", or one that stands bare.
fn currency(format: &str) -> Option<&str> {
    let named = format.split_once("[$").and_then(|(_, rest)| rest.split(['-', ']']).next());
    named.or_else(|| format.matches(['€', '£', '$', '¥']).next()).filter(|sign| !sign.is_empty())
}

/// In one form whatever its format, as an id or a date of approval needs: 20% is stored as 0.2,
/// and the id 007 as 7.
pub fn unambiguous(value: &DataRef, format: &str) -> String {
    let rounded = |number: f64| (number * 1e9).round() / 1e9;
    match value {
        DataRef::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let text = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            text.trim_end_matches(" 00:00:00").to_owned()
        }
        DataRef::DateTime(span) => {
            let minutes = (span.as_f64() * 1440.0).round() as i64;
            format!("{}:{:02}", minutes / 60, minutes % 60)
        }
        DataRef::Float(share) if format.ends_with('%') => format!("{}%", rounded(100.0 * share)),
        DataRef::Float(amount) if let Some(sign) = currency(format) => {
            format!("{} {sign}", rounded(*amount))
        }
        DataRef::Float(number) if format.starts_with('0') && !format.contains(['.', ',', 'E']) => {
            format!("{number:0width$}", width = format.matches(['0', '#']).count().min(64))
        }
        other => text::unix_lines(&Data::from(other.clone()).to_string()),
    }
}
