//! Mail, Slack and calendars, against loopback servers.
#![cfg(feature = "communication")]

mod calendar;
mod calendar_servers;
mod mail;
mod real_servers;
mod slack;
#[path = "../support/mod.rs"]
mod support;

use agent_tools::communication::{Calendar, Communication, Google, Mailer, Slack, tools};
use serde_json::{Value, json};
use support::outcome;

/// `base` with the members of `changes` added or replaced.
fn with(mut base: Value, changes: Value) -> Value {
    for (key, value) in changes.as_object().unwrap() {
        base[key] = value.clone();
    }
    base
}

async fn send(mailer: &Mailer, changes: Value) -> Result<String, String> {
    let mail = json!({ "to": ["ann@example.com"], "subject": "Plan", "body": "Hello" });
    let tools = tools(Communication::new().mailer(mailer.clone()));
    outcome(&tools, "send_email", with(mail, changes)).await
}

async fn create(calendar: &Calendar, changes: Value) -> Result<String, String> {
    let event = json!({
        "title": "Review",
        "start_time": "2026-06-10T09:00:00-04:00",
        "end_time": "2026-06-10T10:00:00-04:00",
    });
    let tools = tools(Communication::new().calendar(calendar.clone()));
    outcome(&tools, "create_calendar_event", with(event, changes)).await
}

fn mailer(url: &str) -> Mailer {
    let mailer = Mailer::new(url, "Bot <bot@example.com>").unwrap();
    mailer.allow_recipient("@example.com").unwrap()
}

#[test]
fn only_configured_tools_are_offered_and_debug_shows_no_secret() {
    assert!(tools(Communication::new()).is_empty());
    let state = Communication::new()
        .mailer(mailer("smtps://ann:hunter2@mail.test"))
        .slack(Slack::new("hunter2"));
    assert_eq!(tools(state.clone()).len(), 2);
    for calendar in [
        Calendar::caldav("https://ann:hunter2@dav.test/work/").unwrap(),
        Calendar::google(Google::refresh_token("id", "hunter2", "hunter2")),
    ] {
        let state = state.clone().calendar(calendar);
        assert!(!format!("{state:?}").contains("hunter2"));
        assert_eq!(tools(state).len(), 3);
    }
}
