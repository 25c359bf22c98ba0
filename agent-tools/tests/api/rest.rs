use std::time::Duration;

use agent_tools::api::{self, Api, Credential, Rest};
use agent_tools::http::Guard;
use serde_json::{Value, json};

use crate::support::{Answer, Server, assert_has, httpbin, outcome};

const SECRETS: [&str; 3] = ["token/0123+456", "key-0123456", "query key 789"];

fn allowing(servers: &[&Server]) -> Rest {
    let allow = |guard: Guard, server: &&Server| guard.allow_host(server.host()).unwrap();
    Rest::new().guard(servers.iter().fold(Guard::new(), allow))
}

fn with_credentials(rest: Rest, origin: &str) -> Rest {
    [
        Credential::bearer(SECRETS[0]),
        Credential::header("X-Api-Key", SECRETS[1]),
        Credential::query("key", SECRETS[2]),
    ]
    .into_iter()
    .fold(rest, |rest, credential| {
        rest.credential(origin, credential).unwrap()
    })
}

async fn call(rest: Rest, arguments: impl ToString) -> Result<String, String> {
    outcome(
        &api::tools(Api::new().rest(rest)),
        "call_rest_api",
        arguments,
    )
    .await
}

async fn call_once(answer: Answer, mut arguments: Value) -> (Result<String, String>, Server) {
    let server = Server::script([answer]).await;
    arguments["url"] = server.url("/").into();
    (call(allowing(&[&server]), arguments).await, server)
}

#[tokio::test]
async fn every_method_sends_the_body_as_it_was_written() {
    let body = r#"{"z":12345678901234567890.10,"a":[null]}"#;
    for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
        let server = Server::script([Answer::status(204)]).await;
        let url = server.url("/a?b=c");
        let arguments = format!(
            r#"{{"url":"{url}","method":"{method}","headers":{{"X-A":"b"}},"body":{body}}}"#
        );
        assert_eq!(
            call(allowing(&[&server]), arguments).await.unwrap(),
            "HTTP 204 No Content\n\n[No body.]"
        );
        let request = &server.requests()[0];
        assert_eq!(
            (&*request.method, request.text(), request.param("b")),
            (method, body, Some("c"))
        );
        assert_eq!(
            (request.header("x-a"), request.header("content-type")),
            (Some("b"), Some("application/json"))
        );
    }
}

#[tokio::test]
async fn forms_and_absent_bodies() {
    let form = json!({"Content-Type": "application/x-www-form-urlencoded"});
    let arguments =
        json!({"method": "POST", "headers": form, "body": {"a": "b&c", "d": [1, true], "e": null}});
    assert_eq!(
        call_once(Answer::status(200), arguments).await.1.requests()[0].text(),
        "a=b%26c&d=1&d=true"
    );
    let (_, server) = call_once(Answer::status(200), json!({"method": "POST"})).await;
    assert_eq!(server.requests()[0].header("content-length"), Some("0"));
    let (_, server) = call_once(Answer::status(200), json!({"body": {}})).await;
    assert_eq!(server.requests()[0].text(), "");
}

#[tokio::test]
async fn the_status_and_body_always_reach_the_model() {
    let (text, _) = call_once(
        Answer::json(422, r#"{"field":"sku"}"#),
        json!({"method": "POST"}),
    )
    .await;
    assert_has(
        &text.unwrap_err(),
        "HTTP 422 Unprocessable Entity\ncontent-type: application/json\n\n{\"field\":\"sku\"}",
    );
    let answer = Answer::new(200, "text/plain", "fine")
        .header("link", "</2>; rel=next")
        .header("set-cookie", "a=b");
    let (text, _) = call_once(answer, json!({})).await;
    assert_eq!(
        text.unwrap(),
        "HTTP 200 OK\ncontent-type: text/plain\nlink: </2>; rel=next\n\nfine"
    );
    let (text, _) = call_once(
        Answer::new(200, "text/plain", "é".repeat(100_000)),
        json!({}),
    )
    .await;
    assert_has(&text.unwrap(), "cut after 50000 of 200000 bytes");
    let (text, _) = call_once(Answer::new(200, "application/zip", [0; 9]), json!({})).await;
    assert_has(&text.unwrap(), "application/zip, 9 bytes");
}

#[tokio::test]
async fn a_write_whose_outcome_is_unknown_is_not_repeated() {
    for answer in [
        Answer::status(200).after(Duration::from_secs(30)),
        Answer::hang_up(),
        Answer::status(503),
    ] {
        let (text, server) =
            call_once(answer, json!({"method": "POST", "timeout_seconds": 1})).await;
        assert_has(&text.unwrap_err(), "The outcome is unknown");
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn only_what_is_safe_is_retried() {
    let wait = |status| Answer::status(status).header("retry-after", "0");
    for (method, answers, succeeds) in [
        ("GET", vec![wait(503), Answer::status(200)], true),
        ("POST", vec![wait(429), Answer::status(200)], true),
        (
            "POST",
            vec![Answer::redirect(303, "/made"), wait(429)],
            false,
        ),
    ] {
        let server = Server::script(answers).await;
        let text = call(
            allowing(&[&server]),
            json!({"url": server.url("/"), "method": method}),
        )
        .await;
        assert_eq!(
            (text.is_ok(), server.requests().len()),
            (succeeds, 2),
            "{text:?}"
        );
    }
}

#[tokio::test]
async fn a_redirect_keeps_or_changes_the_method_and_says_which() {
    for (status, method, body) in [(302, "GET", ""), (303, "GET", ""), (307, "POST", "{}")] {
        let server = Server::script([Answer::redirect(status, "/b"), Answer::status(200)]).await;
        let arguments = json!({"url": server.url("/a"), "method": "POST", "body": {}});
        let text = call(
            with_credentials(allowing(&[&server]), &server.url("")),
            arguments,
        )
        .await
        .unwrap();
        let second = &server.requests()[1];
        assert_eq!(
            (&*second.method, second.text(), second.header("x-api-key")),
            (method, body, Some(SECRETS[1]))
        );
        assert_eq!(text.contains("the reply to a GET"), method == "GET");
    }
}

#[tokio::test]
async fn credentials_reach_their_origin_and_no_other() {
    let other = Server::script([Answer::status(200)]).await;
    let server = Server::script([Answer::redirect(307, &other.url("/"))]).await;
    let rest = with_credentials(allowing(&[&server, &other]), &server.url("/"));
    let headers = json!({"Authorization": "mine", "X-Custom": "mine", "Cookie": "mine"});
    call(
        rest.clone(),
        json!({"url": server.url("/?key=mine&a=b"), "headers": headers}),
    )
    .await
    .unwrap();
    call(rest, json!({"url": other.url("/")})).await.unwrap();

    let first = &server.requests()[0];
    assert_eq!(
        first.header("authorization"),
        Some(&*format!("Bearer {}", SECRETS[0]))
    );
    assert_eq!(
        (
            first.header("x-api-key"),
            first.param("key"),
            first.param("a")
        ),
        (Some(SECRETS[1]), Some(SECRETS[2]), Some("b"))
    );
    assert_eq!(other.requests().len(), 2);
    for request in other.requests() {
        let mut names: Vec<_> = request.headers.keys().map(|name| name.as_str()).collect();
        names.sort();
        assert_eq!(names, ["accept", "accept-encoding", "host", "user-agent"]);
        assert_eq!(request.query, []);
    }
}

#[tokio::test]
async fn a_redirect_that_keeps_a_key_in_its_query_is_not_followed() {
    let other = Server::script([Answer::status(200)]).await;
    for spelling in ["query+key+789", "query%20key%20789"] {
        let server = Server::script([Answer::redirect(
            301,
            &other.url(&format!("/?key={spelling}")),
        )])
        .await;
        let rest = with_credentials(allowing(&[&server, &other]), &server.url(""));
        assert_has(
            &call(rest, json!({"url": server.url("/")}))
                .await
                .unwrap_err(),
            "another origin",
        );
    }
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn secrets_never_show() {
    let echo = format!("{SECRETS:?} token\\/0123+456 token%2F0123%2B456 query+key+789");
    let cut_inside = format!("{}{}", "x".repeat(49_990), SECRETS[1]);
    for answer in [
        Answer::json(200, &echo).header("link", &echo),
        Answer::json(401, &echo),
        Answer::json(200, cut_inside),
        Answer::hang_up(),
    ] {
        let server = Server::script([answer]).await;
        let rest = with_credentials(allowing(&[&server]), &server.url(""));
        let shown = format!("{rest:?}");
        let result = call(rest, json!({"url": server.url("/"), "method": "POST"})).await;
        let shown =
            format!("{shown} {result:?}").replace(server.host().split_once(':').unwrap().1, "");
        assert!(!shown.contains("0123") && !shown.contains("789"), "{shown}");
    }
}

#[tokio::test]
async fn bad_requests_are_refused_before_anything_is_sent() {
    for (arguments, expected) in [
        (json!({"headers": {"X-A": "b\r\nX-C: d"}}), "line break"),
        (
            json!({"headers": {"X A": "b"}, "method": "POST"}),
            "Nothing was sent",
        ),
        (json!({"headers": {"Host": "a.test"}}), "cannot be set"),
        (json!({"method": "TRACE"}), "DELETE"),
        (json!({"body": 5}), "body"),
    ] {
        let (text, server) = call_once(Answer::status(200), arguments).await;
        assert_has(&text.unwrap_err(), expected);
        assert!(server.requests().is_empty());
    }
    let server = Server::script([Answer::status(200)]).await;
    assert_has(
        &call(Rest::new(), json!({"url": server.url("/")}))
            .await
            .unwrap_err(),
        "not a public address",
    );
    assert!(server.requests().is_empty());
    for origin in [
        "a.test",
        "https://a.test/v1",
        "https://u:p@a.test",
        "ftp://a.test",
    ] {
        assert!(
            Rest::new()
                .credential(origin, Credential::bearer("a"))
                .is_err(),
            "{origin}"
        );
    }
}

#[tokio::test]
#[ignore = "needs httpbin"]
async fn a_real_server() {
    let (base, guard) = httpbin();
    let rest = Rest::new().guard(guard);
    for method in ["POST", "PUT", "PATCH", "DELETE"] {
        let arguments =
            json!({"url": format!("{base}/anything"), "method": method, "body": {"a": "é"}});
        let text = call(with_credentials(rest.clone(), &base), arguments)
            .await
            .unwrap();
        let seen: Value = serde_json::from_str(text.split_once("\n\n").unwrap().1).unwrap();
        assert_eq!(
            (&seen["method"], &seen["json"]),
            (&json!(method), &json!({"a": "é"}))
        );
        assert_eq!(seen["headers"]["Authorization"], "Bearer [redacted]");
        assert!(
            !text.contains("0123") && !text.contains("key+789"),
            "{text}"
        );
    }
    let login = json!({"url": format!("{base}/basic-auth/ann/password")});
    assert_has(&call(rest.clone(), &login).await.unwrap_err(), "HTTP 401");
    let rest = rest
        .credential(&base, Credential::basic("ann", "password"))
        .unwrap();
    assert_has(&call(rest, &login).await.unwrap(), "\"authenticated\"");
}

#[tokio::test]
async fn an_echoed_credential_is_hidden_however_it_is_escaped() {
    for echo in [
        r"token/0123\u002B456",
        r"token\/0123\u002b456",
        "token%2f0123%2b456",
        "token/0123%2B456",
        "token%252F0123%252B456",
        "token&#x2F;0123&#43;456",
        "query%20key+789",
    ] {
        let server = Server::script([Answer::new(200, "text/plain", format!("t{echo}é"))]).await;
        let rest = with_credentials(allowing(&[&server]), &server.url(""));
        let text = call(rest, json!({"url": server.url("/")})).await.unwrap();
        assert!(text.ends_with("\nt[redacted]é"), "{text}");
    }
}

#[tokio::test]
async fn a_query_credential_follows_a_redirect_within_its_origin_only() {
    let other = Server::script([Answer::status(204)]).await;
    let onward = Answer::redirect(302, &other.url("/"));
    let server = Server::script([Answer::redirect(301, "/b?page=2"), onward]).await;
    let rest = with_credentials(allowing(&[&server, &other]), &server.url(""));
    call(rest, json!({"url": server.url("/a?k%65y=mine")}))
        .await
        .unwrap();
    let requests = server.requests();
    assert_eq!(requests[0].query, [("key".into(), SECRETS[2].into())]);
    assert_eq!(requests[1].param("key"), Some(SECRETS[2]));
    assert_eq!(requests[1].param("page"), Some("2"));
    assert!(other.requests()[0].query.is_empty());
}

#[tokio::test]
async fn a_get_cannot_pose_as_another_method() {
    let arguments = json!({"headers": {"X-HTTP-Method-Override": "DELETE"}});
    let (result, server) = call_once(Answer::status(204), arguments).await;
    assert_has(&result.unwrap_err(), "cannot be set");
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_post_that_a_move_turned_into_a_get_does_not_pass_for_done() {
    for (status, is_doubtful) in [(301, true), (302, true), (303, false), (307, false)] {
        let server =
            Server::script([Answer::redirect(status, "/new"), Answer::json(200, "[]")]).await;
        let arguments = json!({"url": server.url("/"), "method": "POST", "body": {"a": 1}});
        let text = call(allowing(&[&server]), arguments).await.unwrap();
        assert_eq!(text.contains("not carried out"), is_doubtful, "{text}");
    }
}

#[tokio::test]
async fn a_range_is_asked_for_uncompressed() {
    let (_, server) = call_once(
        Answer::status(206),
        json!({"headers": {"Range": "bytes=5-9"}}),
    )
    .await;
    assert_eq!(server.requests()[0].header("accept-encoding"), None);
}
