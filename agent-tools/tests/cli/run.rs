use agent_core::testing::{Reply, Step};
use serde_json::json;

use crate::support::{Answer, Server};
use crate::{User, chart, last_results, writing};

#[tokio::test]
async fn the_answer_and_the_progress_have_a_stream_each() {
    let usage = json!({"input_tokens": 100, "output_tokens": 7, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 0});
    let (user, model) = User::with_model([
        Reply::text("Let me see.")
            .and_call("calculate", json!({"expression": "6*7"}))
            .usage(usage.clone()),
        Reply::text("It is 42.").usage(usage),
    ])
    .await;
    let ran = user
        .run(&["run", "--model", "other-model", "What is 6 times 7?"])
        .await;
    assert_eq!(ran.out, "Let me see.\nIt is 42.\n");
    ran.shows(
        0,
        "→ calculate {\"expression\":\"6*7\"}\n← calculate ok in ",
    );
    assert!(
        ran.err
            .ends_with(" ms: 42\nTokens: 240 input (40 from the cache), 14 output\n"),
        "{ran:?}"
    );
    assert_eq!(last_results(&model)[0].text, "42");
    assert_eq!(model.requests()[0].body()["model"], "other-model");
}

#[tokio::test]
async fn with_no_terminal_an_effect_needs_yes() {
    let script = || {
        [
            Reply::call("write_file", writing("a.txt")),
            Reply::text("Done."),
        ]
    };
    let (user, model) = User::with_model([script(), script()].concat()).await;
    user.pipe("y\n", &["run", "Write."])
        .await
        .shows(0, "Pass --yes");
    assert!(last_results(&model)[0].is_error && !user.path("a.txt").exists());
    user.run(&["--yes", "run", "Write."])
        .await
        .shows(0, "write_file ok");
    assert_eq!(user.read("a.txt"), "new");
}

#[tokio::test]
async fn with_no_terminal_a_new_host_is_denied_even_after_a_redirect() {
    let hidden = Server::script([Answer::html("Hidden")]).await;
    let new_host = hidden.url("/").replace("127.0.0.1", "localhost");
    let known = Server::script([Answer::redirect(302, &new_host)]).await;
    let calls = Reply::call("scrape_structured", json!({"url": new_host}))
        .and_call("fetch_url", json!({"url": known.url("/")}));
    let (user, model) = User::with_model([calls, Reply::text("No luck.")]).await;
    user.run(&["--allow-host", "127.0.0.1", "run", "Read."])
        .await
        .shows(0, "is a new host");
    let denied = last_results(&model)
        .into_iter()
        .filter(|result| result.text.contains("did not approve"));
    assert_eq!(
        (
            denied.count(),
            known.requests().len(),
            hidden.requests().len()
        ),
        (2, 1, 0)
    );
}

#[tokio::test]
async fn no_control_character_is_passed_on() {
    let text = "a\x1b]0;title\x07\u{9b}2J\rb\x08\u{202e}c";
    let (user, _model) = User::with_model([
        Step::from(
            Reply::text(text)
                .and_call("read_file", json!({"path": "a.txt"}))
                .and_call("calculate", json!({"expression": text})),
        ),
        Step::error(403, text),
    ])
    .await;
    user.write("a.txt", "\x1b[2Jtext");
    let ran = user.run(&["run", "Hi"]).await;
    ran.shows(1, "\\u001b[2Jtext");
    assert_eq!(
        ran.out,
        "a\\u001b]0;title\\u0007\\u009b2J\\u000db\\u0008\\u202ec\n"
    );
    assert!(
        !ran.err
            .contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'),
        "{ran:?}"
    );
}

#[tokio::test]
async fn an_image_is_saved() {
    let (user, _model) =
        User::with_model([Reply::call("render_chart", chart()), Reply::text("There.")]).await;
    let ran = user.run(&["run", "Draw."]).await;
    let path = ran
        .err
        .lines()
        .find_map(|line| line.strip_prefix("Saved "))
        .unwrap();
    assert!(std::fs::read(path).unwrap().starts_with(b"\x89PNG"));
}

#[tokio::test]
async fn the_turn_limit_fails_the_run() {
    let (user, model) = User::with_model(vec![
        Reply::call("calculate", json!({"expression": "1"}));
        3
    ])
    .await;
    let ran = user.run(&["run", "--max-turns", "2", "Loop."]).await;
    ran.shows(1, "--max-turns");
    ran.shows(1, "Tokens: ");
    assert_eq!(model.requests().len(), 2);
}

#[tokio::test]
async fn piped_lines_are_a_chat_and_a_dash_is_one_prompt() {
    let (user, model) = User::with_model(["A", "B", "C"].map(Reply::text)).await;
    let ran = user.pipe("one\r\n\r\ntwo", &["run"]).await;
    assert_eq!((ran.code, &*ran.out), (Some(0), "A\nB\n"));
    user.pipe("three\nfour", &["run", "-"]).await.shows(0, "C");
    user.pipe(" \n", &["run", "-"]).await.shows(2, "blank");
    let requests = model.requests();
    assert_eq!(
        Vec::from_iter(requests.iter().map(|request| request.prompt())),
        ["one", "two", "three\nfour"]
    );
    assert_eq!(requests[1].body()["messages"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn a_prompt_that_was_refused_does_not_spoil_the_chat() {
    for failure in [
        Reply::new().stop_reason("refusal").into(),
        Step::error(413, "Too large"),
    ] {
        let (user, model) = User::with_model([failure, Reply::text("Fine.").into()]).await;
        user.pipe("unwelcome\nwelcome\n", &["run"])
            .await
            .shows(1, "Fine.");
        assert!(!model.requests()[1].raw().contains("unwelcome"));
    }
}

#[tokio::test]
async fn a_tool_that_is_asked_for_and_off_gets_a_warning() {
    let (user, _model) = User::with_model([Reply::text("Hi.")]).await;
    let tools = "--tools=math,query_database,communication";
    for command in [&["run", "Hi"][..], &["mcp"]] {
        let ran = user
            .run(&[&[tools, "--calendar=events"], command].concat())
            .await;
        let warnings = Vec::from_iter(ran.err.lines().filter(|line| line.contains("is off")));
        assert_eq!(
            warnings,
            ["`query_database` is off: it needs --database URL"]
        );
    }
}
