//! `--since` and `--until`.

use crate::{
    error::{Error, Result},
    model::parse_date,
};
use jiff::{Span, Timestamp, ZonedDateTime, civil, tz::TimeZone};

/// Both ends are included.
#[derive(Clone, Debug)]
pub struct Window {
    /// `None` reaches back to the first commit.
    pub since: Option<Timestamp>,
    pub until: Timestamp,
    /// Whether the user set the end. If not, commits from a clock that runs ahead count too.
    pub has_end: bool,
    /// Days and months are this zone's.
    pub zone: TimeZone,
}

impl Window {
    pub fn parse(since: &str, until: Option<&str>, now: &ZonedDateTime) -> Result<Self> {
        let end = until
            .map(|until| moment("--until", until, now, true))
            .transpose()?
            .flatten()
            .filter(|end| *end < now.timestamp());
        let whole_second =
            |moment: Timestamp| Timestamp::from_second(moment.as_second()).unwrap_or(moment);
        let window = Self {
            since: moment("--since", since, now, false)?.map(whole_second),
            until: whole_second(end.unwrap_or(now.timestamp())),
            has_end: end.is_some(),
            zone: now.time_zone().clone(),
        };
        match window.since {
            Some(since) if since > window.until => Err(Error::new(format!(
                "the window starts ({since}) after it ends ({})",
                window.until
            ))
            .help("`--since` names the earlier moment")),
            _ => Ok(window),
        }
    }

    pub fn holds(&self, moment: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= moment) && moment <= self.until
    }

    pub fn day(&self, moment: Timestamp) -> civil::Date {
        self.zone.to_datetime(moment).date()
    }

    pub fn end_of(&self, day: civil::Date) -> Timestamp {
        self.zone
            .to_timestamp(day.at(23, 59, 59, 0))
            .unwrap_or(Timestamp::MAX)
    }
}

/// `None` for `all`. A day stands for its start, or with `is_end` for its end.
fn moment(flag: &str, typed: &str, now: &ZonedDateTime, is_end: bool) -> Result<Option<Timestamp>> {
    let refuse = |why: String| {
        Error::new(format!("{flag}: {why}"))
            .help("write 30d, 2w, 6mo, 1y, \"30 days ago\", 2026-11-01, a timestamp, or all")
    };
    let text = typed.trim().to_lowercase();
    let zone = now.time_zone();
    let edge = |day: civil::Date| {
        zone.to_timestamp(if is_end {
            day.at(23, 59, 59, 0)
        } else {
            day.at(0, 0, 0, 0)
        })
    };
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    // Git's own spelling is `2.weeks.ago`. A sign or a time of day makes no span here.
    let length = text.trim_end_matches("ago").replace('.', " ");
    let length = length.trim_end();
    let is_length = digits > 0 && !text.contains(':');
    let span = is_length.then(|| length.parse::<Span>().ok()).flatten();
    if is_length && matches!(length[digits..].trim(), "m" | "ms") {
        let count = &text[..digits];
        return Err(
            Error::new(format!("{flag}: `{typed}` is ambiguous")).help(format!(
                "write {count}mo for months, or {count}min for minutes"
            )),
        );
    }
    let moment = match (text.as_str(), span) {
        ("all", _) => return Ok(None),
        ("now", _) => Ok(now.timestamp()),
        ("today", _) => edge(now.date()),
        ("yesterday", _) => now.date().yesterday().and_then(edge),
        (_, Some(span)) => now.checked_sub(span).map(|then| then.timestamp()),
        _ if text.starts_with('@') => text[1..]
            .parse()
            .map_err(|_| refuse(format!("`{typed}` is not a time")))
            .map(Timestamp::from_second)?,
        // Git prints a space before the offset.
        _ if text.contains(':') => text
            .replace(" +", "+")
            .replace(" -", "-")
            .parse()
            .or_else(|_| zone.to_timestamp(text.parse()?)),
        _ => edge(parse_date(typed).map_err(refuse)?),
    };
    moment
        .map(Some)
        .map_err(|_| refuse(format!("`{typed}` is not a time that can be reached")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(since: &str, until: Option<&str>) -> Result<(String, String)> {
        let now = "2026-12-25T12:00:00Z"
            .parse::<Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::UTC);
        Window::parse(since, until, &now).map(|window| {
            (
                window
                    .since
                    .map(|since| since.to_string())
                    .unwrap_or_default(),
                window.until.to_string(),
            )
        })
    }

    #[test]
    fn each_spelling_gives_its_moment() {
        for (typed, moment) in [
            ("30d", "2026-11-25T12:00:00Z"),
            ("30 Days Ago", "2026-11-25T12:00:00Z"),
            ("2.weeks.ago", "2026-12-11T12:00:00Z"),
            ("6mo", "2026-06-25T12:00:00Z"),
            ("12h", "2026-12-25T00:00:00Z"),
            ("90 mins", "2026-12-25T10:30:00Z"),
            ("1wk", "2026-12-18T12:00:00Z"),
            ("1w 2d", "2026-12-16T12:00:00Z"),
            ("1y", "2025-12-25T12:00:00Z"),
            ("2026-11-01", "2026-11-01T00:00:00Z"),
            ("1 Nov 2026", "2026-11-01T00:00:00Z"),
            ("2026-11-01T10:00:00+02:00", "2026-11-01T08:00:00Z"),
            ("2026-11-01 10:00:00 -0100", "2026-11-01T11:00:00Z"),
            ("2026-11-01 10:00", "2026-11-01T10:00:00Z"),
            ("all", ""),
        ] {
            assert_eq!(parse(typed, None).unwrap().0, moment, "{typed}");
        }
        assert_eq!(
            parse("all", Some("2026-11-30")).unwrap().1,
            "2026-11-30T23:59:59Z"
        );
    }

    #[test]
    fn unclear_spellings_are_refused() {
        assert!(parse("6m", None).unwrap_err().message.contains("ambiguous"));
        for typed in [
            "",
            "-3d",
            "30",
            "6ms",
            "10:00:00",
            "soon",
            "99999999999999y",
        ] {
            assert!(parse(typed, None).is_err(), "{typed}");
        }
        assert!(parse("1d", Some("2d")).is_err());
    }
}
