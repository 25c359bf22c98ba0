use rustix::process::Signal;
use serde_json::json;

use crate::support::{Answer, Server};
use crate::{User, chart, finish, signal, until};

#[tokio::test]
async fn the_result_alone_is_on_standard_output() {
    let (user, arguments) = (User::new(), r#"{"expression":"2**10"}"#);
    for ran in [
        user.run(&["call", "calculate", arguments]).await,
        user.pipe(
            &format!("\u{feff}{arguments}\r\n"),
            &["call", "calculate", "-"],
        )
        .await,
    ] {
        assert_eq!((ran.code, &*ran.out, &*ran.err), (Some(0), "1024\n", ""));
    }
}

#[tokio::test]
async fn an_error_result_exits_with_1() {
    let user = User::new();
    user.call(&[], "calculate", json!({"expression": "1/0"}))
        .await
        .shows(1, "zero");
    user.run(&["call", "calculate"])
        .await
        .shows(1, "expression");
    user.run(&["call", "calculate", "{"]).await.shows(1, "JSON");
}

#[tokio::test]
async fn a_pipe_gets_the_text_exactly() {
    let user = User::new();
    user.write("a.txt", "a\r\n\x1b[1mb\n");
    assert_eq!(
        user.call(&[], "read_file", json!({"path": "a.txt"}))
            .await
            .out,
        "a\r\n\x1b[1mb\n"
    );
}

#[tokio::test]
async fn each_image_is_saved_to_a_new_file() {
    let user = User::new();
    let mut paths = Vec::new();
    for _ in 0..2 {
        let ran = user.call(&[], "render_chart", chart()).await;
        let path = ran.out.lines().last().unwrap().to_owned();
        assert!(path.ends_with(".png") && std::fs::read(&path).unwrap().starts_with(b"\x89PNG"));
        paths.push(path);
    }
    assert_ne!(paths[0], paths[1]);
}

#[tokio::test]
async fn yes_opens_neither_a_private_host_nor_the_parent_folder() {
    let (user, server) = (
        User::new(),
        Server::script([Answer::html("<p>Wiki</p>")]).await,
    );
    let url = server.url("/");
    user.write("../secret.txt", "secret");
    user.call(&["--yes"], "read_file", json!({"path": "../secret.txt"}))
        .await
        .shows(1, "outside");
    user.call(&["--yes"], "fetch_url", json!({"url": url}))
        .await
        .shows(1, "127.0.0.1");
    assert!(server.requests().is_empty());
    let allowed = ["--allow-host", "127.0.0.1"];
    user.call(&allowed, "fetch_url", json!({"url": url}))
        .await
        .shows(0, "Wiki");
    user.call(&allowed, "call_rest_api", json!({"url": url}))
        .await
        .shows(0, "Wiki");
}

#[tokio::test]
async fn allowed_recipients_apply_to_mail_and_invitations() {
    let server = Server::start(|request| match &*request.path {
        "/token" => Answer::json(200, json!({"access_token": "t", "expires_in": 3600})),
        _ => Answer::json(
            200,
            json!({"id": "1", "htmlLink": "https://calendar.test/1"}),
        ),
    })
    .await;
    let user = User::new()
        .set("SMTP_URL", &server.url("").replace("http", "smtp"))
        .set("SMTP_FROM", "me@example.com")
        .set("GOOGLE_CLIENT_ID", "id")
        .set("GOOGLE_CLIENT_SECRET", "secret")
        .set("GOOGLE_REFRESH_TOKEN", "refresh")
        .set("GOOGLE_CALENDAR_BASE_URL", &server.url(""))
        .set("GOOGLE_TOKEN_URL", &server.url("/token"));
    let options = [
        "--calendar",
        "google:primary",
        "--allow-recipient",
        "@example.com",
    ];
    let mail = json!({"to": ["bob@other.test"], "subject": "Hi", "body": "Hi"});
    user.call(&options, "send_email", mail)
        .await
        .shows(1, "bob@other.test: not among the allowed");
    let event = json!({"title": "Tea", "start_time": "2030-01-02", "end_time": "2030-01-02", "attendees": ["ann@example.com"]});
    user.call(&options[..2], "create_calendar_event", event.clone())
        .await
        .shows(1, "ann@example.com");
    assert!(server.requests().is_empty());
    user.call(&options, "create_calendar_event", event)
        .await
        .shows(0, "Tea");
    assert!(server.requests()[1].text().contains("ann@example.com"));
}

#[tokio::test]
async fn a_signal_ends_the_processes_of_a_call_and_removes_its_folder() {
    for request in [Signal::INT, Signal::TERM, Signal::HUP] {
        let user = User::new();
        user.write("a.toml", "[code]\nisolation = 'none'");
        let script =
            r#"{"command": "(echo $TMPDIR > a; mv a started; sleep 1; touch late) & wait"}"#;
        let child = user
            .command_with_hangups(
                "default",
                &["--config=a.toml", "call", "execute_bash", script],
            )
            .spawn()
            .unwrap();
        until(|| user.path("started").exists()).await;
        signal(&child, request);
        finish(child).await.shows(1, "stopped");
        tokio::time::sleep(std::time::Duration::from_millis(1200)).await;
        assert!(!user.path("late").exists());
        assert!(!std::fs::exists(user.read("started").trim()).unwrap());
    }
}

#[tokio::test]
async fn a_hangup_is_ignored_under_nohup() {
    let user = User::new();
    user.write("a.toml", "[code]\nisolation = 'none'");
    let script =
        r#"{"command": "touch started; until [ -e go ]; do sleep 0.05; done; echo finished"}"#;
    let child = user
        .command_with_hangups(
            "ignore",
            &["--config=a.toml", "call", "execute_bash", script],
        )
        .spawn()
        .unwrap();
    until(|| user.path("started").exists()).await;
    signal(&child, Signal::HUP);
    user.write("go", "");
    finish(child).await.shows(0, "finished");
}
