//! CalDAV and Google Calendar. The replies are made up from their specifications.

use agent_tools::communication::{Calendar, Google};
use serde_json::json;

use crate::create;
use crate::support::{Answer, Server, assert_has};

fn caldav(server: &Server) -> Calendar {
    Calendar::caldav(&format!("http://ann:hunter%232@{}/work/", server.host())).unwrap()
}

fn google(server: &Server) -> Calendar {
    let google = Google::token_provider(|| async { Ok("access-token".to_owned()) });
    Calendar::google(google.base_url(&server.url("")).unwrap())
}

fn inserted() -> Answer {
    Answer::json(200, r#"{"id":"e1","htmlLink":"https://calendar.test/e1"}"#)
}

#[tokio::test]
async fn a_scheduling_server_is_asked_to_invite_only_allowed_attendees() {
    let options = Answer::status(200)
        .header("dav", "1, 2")
        .header("dav", "3, calendar-auto-schedule");
    let server = Server::script([options, Answer::status(201)]).await;
    let calendar = caldav(&server).allow_recipient("@example.com").unwrap();
    let event = json!({ "attendees": ["bob@example.com", "eve@other.test"] });
    let organized = calendar.clone().organizer("ann@example.com").unwrap();
    let text = create(&organized, event.clone()).await.unwrap();
    assert_has(&text, "asked to invite bob@example.com. Only listed");
    let put = &server.requests()[1];
    assert_has(&text, &server.url(&put.path));
    assert_eq!(
        (&*put.method, put.header("if-none-match")),
        ("PUT", Some("*"))
    );
    assert_eq!(put.header("authorization"), Some("Basic YW5uOmh1bnRlciMy"));
    assert_has(put.text(), "ATTENDEE;RSVP=TRUE:mailto:bob@example.com");
    assert_has(put.text(), "SCHEDULE-AGENT=CLIENT:mailto:eve@other.test");

    assert_has(&create(&calendar, event).await.unwrap(), "no organizer");
    assert_has(
        server.requests()[2].text(),
        "SCHEDULE-AGENT=CLIENT:mailto:bob@",
    );
}

#[tokio::test]
async fn an_unconfirmed_event_is_an_error_and_is_not_sent_again() {
    for calendar in [caldav, google] {
        for (answer, reason) in [
            (Answer::hang_up(), "outcome is unknown"),
            (Answer::status(500), "outcome is unknown"),
            (Answer::html("Sign in"), "outcome is unknown"),
            (Answer::status(401), "No event was created"),
            (Answer::redirect(307, "/elsewhere"), "No event was created"),
        ] {
            let server = Server::script([answer]).await;
            assert_has(
                &create(&calendar(&server), json!({})).await.unwrap_err(),
                reason,
            );
            assert_eq!(server.requests().len(), 1);
        }
    }
}

#[tokio::test]
async fn google_gets_a_fresh_token_utc_times_and_escaped_text() {
    let server =
        Server::script([Answer::json(200, r#"{"access_token":"fresh"}"#), inserted()]).await;
    let google =
        Google::refresh_token("id", "s&cret", "1//refresh").calendar_id("team#1@example.com");
    let google = google
        .base_url(&server.url("/v3"))
        .unwrap()
        .token_url(&server.url("/token"));
    let calendar = Calendar::google(google.unwrap())
        .allow_recipient("bob@example.com")
        .unwrap();

    let error = create(&calendar, json!({ "attendees": ["eve@example.com"] })).await;
    assert_has(
        &error.unwrap_err(),
        "eve@example.com: not among the allowed",
    );
    let event = json!({ "description": "a <b> & c", "attendees": ["bob@example.com"] });
    let text = create(&calendar, event).await.unwrap();
    assert_has(
        &text,
        "https://calendar.test/e1\nGoogle was asked to invite bob@example.com.",
    );

    let [token, insert] = server.requests().try_into().unwrap();
    assert_eq!(
        token.text(),
        "grant_type=refresh_token&client_id=id&client_secret=s%26cret&refresh_token=1%2F%2Frefresh"
    );
    assert_eq!(insert.path, "/v3/calendars/team%231@example.com/events");
    assert_eq!(insert.param("sendUpdates"), Some("all"));
    assert_eq!(insert.header("authorization"), Some("Bearer fresh"));
    let body = insert.json();
    assert_eq!(body["start"], json!({ "dateTime": "2026-06-10T13:00:00Z" }));
    assert_eq!(body["description"], "a &lt;b&gt; &amp; c");
    assert_eq!(body["attendees"], json!([{ "email": "bob@example.com" }]));
}

#[tokio::test]
async fn only_a_rate_limit_among_googles_refusals_is_retried() {
    for (reason, requests) in [("rateLimitExceeded", 2), ("forbidden", 1)] {
        let refusal = Answer::json(
            403,
            json!({ "error": { "errors": [{ "reason": reason }] } }),
        );
        let server = Server::script([refusal.header("retry-after", "0"), inserted()]).await;
        let result = create(&google(&server), json!({})).await;
        assert_eq!(
            (result.is_ok(), server.requests().len()),
            (requests == 2, requests)
        );
    }
}
