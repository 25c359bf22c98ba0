//! An event as iCalendar text (RFC 5545).

use jiff::Timestamp;
use jiff::civil::Date;
use lettre::message::Mailbox;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Event;
use super::span::Span;

const MAX_LINE_BYTES: usize = 75;
const ESCAPED_IN_MAILTO: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'@')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'+')
    .remove(b'\'');

/// A server that sends invitations is told to leave out the attendees that are not `invited`.
pub(super) fn render(event: &Event<'_>, invited: &[&Mailbox]) -> String {
    let mut out = String::new();
    let mut line = |line: &str| fold(line, &mut out);
    line("BEGIN:VCALENDAR");
    line("VERSION:2.0");
    line("PRODID:-//agent-tools//create_calendar_event//EN");
    line("BEGIN:VEVENT");
    line(&format!("UID:{}", event.id));
    line(&format!("DTSTAMP:{}", utc(Timestamp::now())));
    match event.span {
        Span::Timed { start, end } => {
            line(&format!("DTSTART:{}", utc(start)));
            line(&format!("DTEND:{}", utc(end)));
        }
        Span::AllDay {
            first, day_after, ..
        } => {
            line(&format!("DTSTART;VALUE=DATE:{}", day(first)));
            line(&format!("DTEND;VALUE=DATE:{}", day(day_after)));
        }
    }
    line(&format!("SUMMARY:{}", escape(&event.title)));
    if !event.description.is_empty() {
        line(&format!("DESCRIPTION:{}", escape(&event.description)));
    }
    if let Some(organizer) = event.organizer.filter(|_| !event.attendees.is_empty()) {
        line(&format!("ORGANIZER{}", person(organizer)));
    }
    for attendee in &event.attendees {
        let agent = if invited.contains(&attendee) {
            ""
        } else {
            ";SCHEDULE-AGENT=CLIENT"
        };
        line(&format!("ATTENDEE;RSVP=TRUE{agent}{}", person(attendee)));
    }
    line("END:VEVENT");
    line("END:VCALENDAR");
    out
}

fn utc(instant: Timestamp) -> String {
    instant.strftime("%Y%m%dT%H%M%SZ").to_string()
}

fn day(date: Date) -> String {
    date.strftime("%Y%m%d").to_string()
}

/// The name parameter, if there is a name, and the value.
fn person(mailbox: &Mailbox) -> String {
    let address = utf8_percent_encode(mailbox.email.as_ref(), ESCAPED_IN_MAILTO);
    // A parameter has no escapes that every reader knows.
    let plain = |name: &String| name.replace(['"', '\\', '^', '\u{2028}', '\u{2029}'], "");
    match mailbox.name.as_ref().map(plain) {
        Some(name) => format!(";CN=\"{name}\":mailto:{address}"),
        None => format!(":mailto:{address}"),
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\u{2028}' | '\u{2029}' => escaped.push_str("\\n"),
            '\\' | ';' | ',' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn fold(mut line: &str, out: &mut String) {
    let mut room = MAX_LINE_BYTES;
    while line.len() > room {
        let (head, rest) = line.split_at(line.floor_char_boundary(room));
        out.extend([head, "\r\n "]);
        line = rest;
        room = MAX_LINE_BYTES - 1;
    }
    out.extend([line, "\r\n"]);
}
