//! When an event takes place.

use std::fmt;

use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

#[derive(Clone, Copy)]
pub(super) enum Span {
    Timed {
        start: Timestamp,
        end: Timestamp,
    },
    AllDay {
        first: Date,
        last: Date,
        day_after: Date,
    },
}

enum Point {
    Instant(Timestamp),
    Day(Date),
}

impl Span {
    /// `zone` is for times that name neither an offset nor a zone.
    pub(super) fn parse(start: &str, end: &str, zone: Option<&TimeZone>) -> Result<Self, String> {
        let read = |name, text: &str| {
            point(text.trim(), zone).map_err(|problem| format!("`{name}` {problem}"))
        };
        match (read("start_time", start)?, read("end_time", end)?) {
            (Point::Instant(start), Point::Instant(end)) if start < end => {
                Ok(Self::Timed { start, end })
            }
            (Point::Instant(start), Point::Instant(end)) => Err(format!(
                "`end_time` ({end}) must be after `start_time` ({start})"
            )),
            (Point::Day(first), Point::Day(last)) if first <= last => Ok(Self::AllDay {
                first,
                last,
                day_after: last.tomorrow().map_err(|error| error.to_string())?,
            }),
            (Point::Day(first), Point::Day(last)) => Err(format!(
                "`end_time` ({last}) must not be before `start_time` ({first})"
            )),
            _ => Err("give both `start_time` and `end_time` a time of day, or neither".into()),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Timed { start, end } => write!(f, "from {start} to {end}"),
            Self::AllDay { first, last, .. } if first == last => write!(f, "all day on {first}"),
            Self::AllDay { first, last, .. } => write!(f, "all day from {first} through {last}"),
        }
    }
}

fn point(text: &str, default_zone: Option<&TimeZone>) -> Result<Point, String> {
    const EXAMPLE: &str = "2027-06-10T09:00:00-04:00";
    let unreadable = |error: jiff::Error| {
        let error = error.to_string();
        format!("is not an ISO 8601 time such as {EXAMPLE}: {error:.300}")
    };
    let next_day = end_of_day(text);
    let text = next_day.as_deref().unwrap_or(text);
    let pieces = Pieces::parse(text).map_err(unreadable)?;
    // iCalendar writes a year in four digits, with no sign.
    if pieces.date().year() < 1000 {
        return Err("must be in the year 1000 or later".into());
    }
    let Some(time) = pieces.time() else {
        return Ok(Point::Day(pieces.date()));
    };
    let named_zone = pieces.to_time_zone().map_err(unreadable)?;
    // This zone stands for "not known", and would count as UTC.
    let named_zone = named_zone.filter(|zone| !zone.is_unknown());
    let instant = match (pieces.offset(), &named_zone) {
        (Some(_), None) => text.parse().map_err(unreadable)?,
        // This refuses an offset that contradicts the zone.
        (Some(_), Some(_)) => text
            .parse::<ZonedDateTime>()
            .map_err(unreadable)?
            .timestamp(),
        (None, _) => {
            let zone = named_zone.as_ref().or(default_zone).ok_or_else(|| {
                format!(
                    "has no UTC offset, and the calendar has no time zone. Write it as {EXAMPLE} \
                     or 2027-06-10T09:00:00[America/New_York]; ask the user if the zone is unclear"
                )
            })?;
            let candidates = zone.to_ambiguous_timestamp(pieces.date().to_datetime(time));
            if candidates.is_ambiguous() {
                return Err(format!(
                    "({text}) is skipped or repeated by a change of the clocks: add its UTC offset"
                ));
            }
            candidates.unambiguous().map_err(unreadable)?
        }
    };
    // Calendars keep whole seconds, and the order of the two times must hold for those.
    let whole = Timestamp::from_second(instant.as_second()).map_err(unreadable)?;
    Ok(Point::Instant(whole))
}

/// ISO 8601's `24:00`, which jiff does not read, as `00:00` of the next day.
fn end_of_day(text: &str) -> Option<String> {
    let (date, time) = text.split_once(['T', 't', ' '])?;
    let next_day = date.parse::<Date>().ok()?.tomorrow().ok()?;
    let text = format!("{next_day}T00{}", time.strip_prefix("24")?);
    let is_midnight = Pieces::parse(&text).ok()?.time() == Some(Time::midnight());
    is_midnight.then_some(text)
}
