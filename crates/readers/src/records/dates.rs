//! Dates as people write them. One that could be two days is refused, never guessed.

use content::DateOrder;
use content::text::{pattern, words};
use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use regex::Regex;
use std::sync::LazyLock;

pub struct Moment {
    /// Seconds since 1970. With no zone, a time is UTC.
    pub second: i64,
    /// No time was given, so `second` is the start of the day.
    pub whole_day: bool,
}

const UNKNOWN: &str = "is not a date; write it as 2027-01-31";
const AMBIGUOUS: &str = "could be two dates; write it as 2027-01-31, or set data.date_order to \
    \"day-first\" or \"month-first\"";
const MONTHS: [&str; 12] = [
    "january janvier",
    "february fevrier",
    "march mars",
    "april avril",
    "may mai",
    "june juin",
    "july juillet",
    "august aout",
    "september septembre",
    "october octobre",
    "november novembre",
    "december decembre",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    lundi mardi mercredi jeudi vendredi samedi dimanche";

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"([0-9]{1,2})[:h]([0-9]{2})(?::([0-9]{2})(?:[.,][0-9]+)?)? ?(am|pm)?";
    let zone = r" ?(?:z|utc|gmt)? ?(?:([+-])([0-9]{2}):?([0-9]{2})?)?(?: utc)?";
    pattern(&format!("^(.+?)(?:t|,? (?:at |à )?){time}{zone}$"))
});

pub fn parse(text: &str, order: Option<DateOrder>) -> Result<Moment, &'static str> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    if let (10, Ok(second)) = (text.len(), text.parse()) {
        return Ok(Moment { second, whole_day: false });
    }
    let timed = TIME.captures(&text);
    let part = |group| timed.as_ref().and_then(|found| found.get(group)).map(|part| part.as_str());
    let number = |group| part(group).and_then(|digits| digits.parse::<i8>().ok()).unwrap_or(0);
    let hour = match part(5) {
        Some(half) => number(2) % 12 + if half == "pm" { 12 } else { 0 },
        None => number(2),
    };
    let time = Time::new(hour, number(3), number(4), 0).map_err(|_| UNKNOWN)?;
    let east = 3600 * i64::from(number(7)) + 60 * i64::from(number(8));
    let local = day(part(1).unwrap_or(&text), order)?.to_datetime(time);
    // 9999-12-31 is a usual way to say never, and is past the last timestamp.
    let second = Offset::UTC.to_timestamp(local).unwrap_or(jiff::Timestamp::MAX).as_second();
    let second = if part(6) == Some("-") { second + east } else { second - east };
    Ok(Moment { second, whole_day: timed.is_none() })
}

fn day(text: &str, order: Option<DateOrder>) -> Result<Date, &'static str> {
    let plain = words::plain(text);
    let starts = |names: &str, word: &str| {
        word.len() >= 3 && names.split(' ').any(|name| name.starts_with(word))
    };
    let (mut numbers, mut month) = (Vec::new(), None);
    for word in plain.split(' ') {
        let digits = ["st", "nd", "rd", "th", "er"].iter().find_map(|end| word.strip_suffix(end));
        let named: Vec<i16> =
            (1..).zip(MONTHS).filter(|(_, names)| starts(names, word)).map(|(at, _)| at).collect();
        match (digits.unwrap_or(word).parse::<i32>(), &named[..]) {
            (Ok(packed), _) if word.len() == 8 => {
                numbers.extend([packed / 10_000, packed / 100 % 100, packed % 100])
            }
            (Ok(number), _) => numbers.push(number),
            (_, [only]) if month.is_none() => month = Some(i32::from(*only)),
            _ if starts(WEEKDAYS, word) => {}
            _ => return Err(UNKNOWN),
        }
    }
    let [year, month, day] = match (&numbers[..], month) {
        (&[day, year @ 1000..=9999], Some(month)) | (&[year @ 1000..=9999, day], Some(month)) => {
            [year, month, day]
        }
        (&[year @ 1000..=9999, month, day], None) => [year, month, day],
        (&[first, second, year @ 1000..=9999], None) => match order {
            Some(DateOrder::DayFirst) => [year, second, first],
            Some(DateOrder::MonthFirst) => [year, first, second],
            None if first > 12 || first == second => [year, second, first],
            None if second > 12 => [year, first, second],
            None => return Err(AMBIGUOUS),
        },
        _ => return Err(UNKNOWN),
    };
    let date =
        || Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok();
    date().ok_or(UNKNOWN)
}

#[cfg(test)]
mod tests {
    use super::{AMBIGUOUS, DateOrder, UNKNOWN, parse};

    fn read(text: &str, order: Option<DateOrder>) -> Result<String, &'static str> {
        parse(text, order)
            .map(|moment| jiff::Timestamp::from_second(moment.second).unwrap().to_string())
    }

    #[test]
    fn every_spelling_is_the_same_day() {
        for text in [
            "2027-08-21",
            "2027/8/21",
            "21/08/2027",
            "8/21/2027",
            "21.08.2027",
            "20270821",
            "21 août 2027",
            "samedi 21 AOUT 2027",
            "August 21st, 2027",
            "21-Aug-2027",
            "2027-08-21T00:00:00.000Z",
            "2027-08-21 02:00:00 +0200",
            "2027-08-20T19:00-05:00",
            "8/21/2027 12:00 AM",
            "Sat, 21 Aug 2027 00:00:00 GMT",
            "21/08/2027 à 00h00",
            "1818806400",
        ] {
            assert_eq!(read(text, None).as_deref(), Ok("2027-08-21T00:00:00Z"), "{text}");
        }
    }

    #[test]
    fn doubt_is_refused() {
        assert_eq!(read("01/02/2027", None), Err(AMBIGUOUS));
        assert_eq!(read("01/02/2027", Some(DateOrder::DayFirst)).unwrap(), "2027-02-01T00:00:00Z");
        assert_eq!(
            read("01/02/2027", Some(DateOrder::MonthFirst)).unwrap(),
            "2027-01-02T00:00:00Z"
        );
        for text in
            ["21/08/27", "2027-02-30", "soon", "46620", "3 jui 2027", "2027-08-21 10:00 CET"]
        {
            assert_eq!(read(text, None), Err(UNKNOWN), "{text}");
        }
    }
}
