//! Times and iCalendar text, through the folder calendar.

use agent_tools::communication::Calendar;
use serde_json::{Value, json};

use crate::create;
use crate::support::assert_has;

/// The result and the file's text. A refusal must leave no file.
async fn written(zone: Option<&str>, event: Value) -> Result<(String, String), String> {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("events");
    let mut calendar = Calendar::folder(&folder)
        .organizer("bot@example.com")
        .unwrap();
    if let Some(zone) = zone {
        calendar = calendar.time_zone(zone).unwrap();
    }
    let result = create(&calendar, event).await;
    assert_eq!(folder.exists(), result.is_ok());
    let text = result?;
    let files: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|f| f.unwrap().path())
        .collect();
    assert_eq!(files.len(), 1);
    assert_has(&text, files[0].to_str().unwrap());
    Ok((text, std::fs::read_to_string(&files[0]).unwrap()))
}

fn times(start: &str, end: &str) -> Value {
    json!({ "start_time": start, "end_time": end })
}

#[tokio::test]
async fn every_spelling_of_a_time_gives_the_same_instant() {
    for (zone, start) in [
        (None, "2026-06-10T09:00:00-04:00"),
        (None, "2026-06-10 13:00Z"),
        (None, "20260610T183000+0530"),
        (None, "2026-06-10T13:00:00.999Z"),
        (None, "2026-06-10T09:00[America/New_York]"),
        (None, "2026-06-10T09:00-04:00[America/New_York]"),
        (Some("Asia/Seoul"), "2026-06-10T22:00:00"),
        (Some("Asia/Seoul"), "2026-06-10T09:00:00-04:00"),
    ] {
        let (text, ics) = written(zone, json!({ "start_time": start })).await.unwrap();
        assert_has(
            &ics,
            "\r\nDTSTART:20260610T130000Z\r\nDTEND:20260610T140000Z\r\n",
        );
        assert_has(&text, "from 2026-06-10T13:00:00Z to 2026-06-10T14:00:00Z");
    }
}

#[tokio::test]
async fn the_hour_24_is_the_end_of_the_day() {
    for (zone, start, end, expected) in [
        (
            None,
            "2026-12-31T22:00Z",
            "2026-12-31T24:00:00Z",
            "20270101T000000Z",
        ),
        (
            None,
            "2026-06-10T12:00Z",
            "20260610T2400+0200",
            "20260610T220000Z",
        ),
        // This day has 23 hours.
        (
            Some("America/New_York"),
            "2026-03-07T24:00",
            "2026-03-08 24:00",
            "20260309T040000Z",
        ),
    ] {
        let (_, ics) = written(zone, times(start, end)).await.unwrap();
        assert_has(&ics, &format!("DTEND:{expected}"));
    }
}

#[tokio::test]
async fn doubtful_times_are_refused() {
    let (york, end) = (Some("America/New_York"), "2026-12-01T00:00:00Z");
    for (zone, start, end, reason) in [
        (None, "2026-06-10T09:00:00", end, "no UTC offset"),
        (None, "2026-06-10T09:00[Etc/Unknown]", end, "no UTC offset"),
        (york, "2026-03-08T02:30:00", end, "change of the clocks"),
        (york, "2026-11-01T01:30:00", end, "change of the clocks"),
        (
            None,
            "2026-06-10T09:00+02:00[America/New_York]",
            end,
            "`start_time`",
        ),
        (None, "2026-11-30T20:00:00-05:00", end, "must be after"),
        (None, end, "2026-12-01T00:00:00.5Z", "must be after"),
        (None, "2026-02-30T09:00:00Z", end, "ISO 8601"),
        (None, "2026-06-10T24:30:00Z", end, "ISO 8601"),
        (None, "tomorrow", end, "ISO 8601"),
        (None, "-002026-06-10T09:00:00Z", end, "year"),
        (None, "2026-06-10", end, "or neither"),
        (None, "2026-06-10", "2026-06-09", "must not be before"),
        (None, "2026-06-10", "9999-12-31", "No event was created"),
    ] {
        assert_has(&written(zone, times(start, end)).await.unwrap_err(), reason);
    }
    assert!(
        Calendar::folder("unused")
            .time_zone("Mars/Olympus")
            .is_err()
    );
}

#[tokio::test]
async fn dates_make_an_all_day_event_that_includes_its_last_day() {
    let (text, ics) = written(None, times("2026-12-31", "2026-12-31"))
        .await
        .unwrap();
    assert_has(
        &ics,
        "DTSTART;VALUE=DATE:20261231\r\nDTEND;VALUE=DATE:20270101\r\n",
    );
    assert_has(&text, "all day on 2026-12-31");
}

#[tokio::test]
async fn text_is_escaped_and_folded_and_adds_no_property() {
    let pieces = [
        ("a", "a"),
        ("é", "é"),
        ("회", "회"),
        ("🙂", "🙂"),
        (",", "\\,"),
        (";", "\\;"),
        ("\\", "\\\\"),
        ("\r\nURL:x", "\\nURL:x"),
        ("\rURL:x", "\\nURL:x"),
        ("\u{2028}", "\\n"),
        ("\u{1b}", ""),
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for length in 0..80 {
        let (mut title, mut escaped) = ("T".to_owned(), "T".to_owned());
        for _ in 0..length {
            let (piece, expected) = random.choice(pieces).unwrap();
            title += piece;
            escaped += expected;
        }
        let event = json!({ "title": title, "description": title });
        let ics = written(None, event).await.unwrap().1;
        assert!(
            ics.split("\r\n")
                .all(|l| l.len() <= 75 && !l.contains(char::is_control))
        );
        let expected = format!("\r\nSUMMARY:{escaped}\r\nDESCRIPTION:{escaped}\r\nEND:VEVENT");
        assert_has(&ics.replace("\r\n ", ""), &expected);
    }
}

#[tokio::test]
async fn attendees_are_checked_and_listed_but_not_invited() {
    let event = json!({ "attendees": ["\"Lee; \\\"A\\\"\" <a?b@example.com>"] });
    let (text, ics) = written(None, event).await.unwrap();
    assert_has(&text, "Nobody was invited");
    assert_has(&ics, "ORGANIZER:mailto:bot@example.com\r\n");
    assert_has(
        &ics.replace("\r\n ", ""),
        ";CN=\"Lee; A\":mailto:a%3Fb@example.com\r\n",
    );
    let event = json!({ "attendees": ["a@example.com\r\nURL:x"] });
    assert_has(
        &written(None, event).await.unwrap_err(),
        "not a mail address",
    );
}
