//! `send_slack_message`. But for the recorded one, the replies are made up from Slack's reference.

use std::time::{Duration, Instant};

use agent_tools::communication::{Communication, Slack, tools};
use serde_json::{Value, json};

use crate::support::{Answer, Server, assert_has, fixture, outcome};
use crate::with;

const TOKEN: &str = "xoxb-test-token";

fn posted() -> Answer {
    Answer::json(
        200,
        r#"{"ok":true,"channel":"C123","ts":"1760000001.000100"}"#,
    )
}

fn failed(code: &str) -> Answer {
    Answer::json(200, json!({ "ok": false, "error": code }))
}

async fn workspace(answers: impl Into<Vec<Answer>>) -> (Server, Slack) {
    let server = Server::script(answers).await;
    let slack = Slack::new(TOKEN).base_url(&server.url("/api")).unwrap();
    (server, slack)
}

async fn post(slack: &Slack, changes: Value) -> Result<String, String> {
    let message = with(json!({ "channel": "#general", "text": "Hi" }), changes);
    let tools = tools(Communication::new().slack(slack.clone()));
    outcome(&tools, "send_slack_message", message).await
}

#[tokio::test]
async fn a_reply_keeps_its_timestamps_as_text() {
    let (server, slack) = workspace([posted()]).await;
    let text = post(&slack, json!({ "thread_ts": "1760000000.004200" })).await;
    assert_eq!(
        text.unwrap(),
        "Posted to #general (C123). ts: 1760000001.000100"
    );
    let request = &server.requests()[0];
    assert_eq!(request.path, "/api/chat.postMessage");
    assert_eq!(
        request.header("authorization"),
        Some("Bearer xoxb-test-token")
    );
    let expected = json!({
        "channel": "#general", "markdown_text": "Hi", "thread_ts": "1760000000.004200",
        "unfurl_links": false, "unfurl_media": false,
    });
    assert_eq!(request.json(), expected);
}

#[tokio::test]
async fn text_cannot_ping_and_markdown_survives() {
    let (server, slack) = workspace([posted()]).await;
    let kept = "\n> **a** [b](https://x.test/@here?a=1&b=2) ann@here.test @hereford";
    let text = format!("<!channel> <!subteam^S1> <@U1> @here _@Channel_{kept}");
    post(&slack, json!({ "text": text })).await.unwrap();
    assert_eq!(
        server.requests()[0].json()["markdown_text"],
        format!("&lt;!channel> &lt;!subteam^S1> &lt;@U1> @\u{2060}here _@\u{2060}Channel_{kept}")
    );
}

#[tokio::test]
async fn bad_input_and_other_channels_are_refused_before_sending() {
    let (server, slack) = workspace([posted()]).await;
    let slack = slack.allow_channel("general").allow_channel("C123");
    for (changes, reason) in [
        (json!({ "channel": "random" }), "#general, C123"),
        (json!({ "channel": "#C123" }), "not allowed"),
        (json!({ "thread_ts": "1760000000.0042" }), "six decimals"),
        (json!({ "text": " " }), "blank"),
        (json!({ "text": "<".repeat(3001) }), "12004 characters"),
    ] {
        assert_has(&post(&slack, changes).await.unwrap_err(), reason);
    }
    assert!(server.requests().is_empty());
    for channel in ["general", "#general", "C123"] {
        post(&slack, json!({ "channel": channel })).await.unwrap();
    }
}

#[tokio::test]
async fn failures_are_errors_and_are_not_sent_again() {
    for (answer, reason) in [
        (
            failed("not_in_channel"),
            "not_in_channel. The user must invite",
        ),
        (failed(TOKEN), "[redacted]"),
        (failed("internal_error"), "outcome is unknown"),
        (
            Answer::new(502, "text/html", "Bad gateway"),
            "outcome is unknown",
        ),
        (Answer::html("Sign in"), "outcome is unknown"),
        (Answer::hang_up(), "outcome is unknown"),
        (Answer::redirect(307, "/elsewhere"), "Nothing was posted"),
    ] {
        let (server, slack) = workspace([answer, posted()]).await;
        assert_has(&post(&slack, json!({})).await.unwrap_err(), reason);
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn rate_limits_are_waited_out() {
    let limited = Answer::status(429).header("retry-after", "1");
    let (server, slack) = workspace([
        limited,
        failed("ratelimited").header("retry-after", "0"),
        posted(),
    ])
    .await;
    let start = Instant::now();
    post(&slack, json!({})).await.unwrap();
    assert!(start.elapsed() >= Duration::from_secs(1));
    assert_eq!(server.requests().len(), 3);
}

#[tokio::test]
#[ignore = "needs FIXTURES_DIR"]
async fn a_recorded_refusal_is_an_error() {
    let answer = Answer::json(200, fixture("services/slack/not_authed_200.json"));
    let (_server, slack) = workspace([answer]).await;
    assert_has(&post(&slack, json!({})).await.unwrap_err(), "not_authed");
}
