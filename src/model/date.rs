//! Days as people type them.

use jiff::civil::Date;

/// Any spelling of a day that has one reading.
pub fn parse_date(text: &str) -> Result<Date, String> {
    let text = text.trim();
    let numbers: Vec<&str> = text.split(['-', '/', '.', ' ', 'T']).collect();
    if let [first, second, year, ..] = numbers[..]
        && let (Ok(first @ ..=31), Ok(second), 4) =
            (first.parse::<i8>(), second.parse::<i8>(), year.len())
        && let Ok(year) = year.parse()
    {
        return match (
            Date::new(year, second, first),
            Date::new(year, first, second),
        ) {
            (Ok(one), Ok(other)) if one != other => Err(format!(
                "`{text}` is ambiguous: it could be {one} or {other}"
            )),
            (one, other) => one.or(other).map_err(|_| format!("`{text}` is not a date")),
        };
    }
    let spellings = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d %B %Y",
        "%d %b %Y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%b %d, %Y",
        "%B %d %Y",
        "%b %d %Y",
    ];
    let iso = text
        .get(..10)
        .filter(|_| text[10..].starts_with(['T', 't', ' ']))
        .unwrap_or(text)
        .parse();
    let date = iso.ok().or_else(|| {
        spellings
            .iter()
            .find_map(|spelling| Date::strptime(spelling, text).ok())
    });
    date.filter(|date| date.year() >= 1000)
        .ok_or_else(|| format!("`{text}` is not a date"))
}

#[cfg(test)]
mod tests {
    use super::parse_date;

    #[test]
    fn dates_with_one_reading_are_taken() {
        for spelling in [
            "2027-06-30",
            "2027/6/30",
            "30.06.2027",
            "06/30/2027",
            "30 June 2027",
            "Jun 30, 2027",
            "2027-06-30T00:00:00Z",
        ] {
            assert_eq!(
                parse_date(spelling).map(|date| date.to_string()).as_deref(),
                Ok("2027-06-30"),
                "{spelling}"
            );
        }
        assert!(parse_date("01/02/2027").unwrap_err().contains("ambiguous"));
        assert!(parse_date("01/02/27").is_err());
    }
}
