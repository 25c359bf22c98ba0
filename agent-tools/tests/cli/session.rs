use std::os::unix::fs::PermissionsExt;

use agent_core::testing::Reply;
use rustix::process::Signal;
use serde_json::json;

use crate::{User, finish, last_results, signal, until, writing};

#[tokio::test]
async fn a_session_is_private_and_continues_later() {
    let (user, model) = User::with_model(["Hello, Ann.", "Ann."].map(Reply::text)).await;
    user.run(&["run", "--session", "chats/a.json", "I am Ann."])
        .await
        .shows(0, "Hello");
    user.run(&["run", "--session", "chats/a.json", "Who am I?"])
        .await
        .shows(0, "Ann.");
    assert!(model.requests()[1].raw().contains("Hello, Ann."));
    assert_eq!(
        user.path("chats/a.json")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    assert_eq!(user.path("chats").read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn finished_turns_outlast_any_signal_and_are_not_run_again() {
    for request in [Signal::INT, Signal::TERM, Signal::KILL] {
        let append = json!({"path": "a.txt", "content": "once", "mode": "append"});
        let (user, model) = User::with_model([
            Reply::call("write_file", append),
            Reply::text("Never").stall_after(1),
            Reply::text("Done."),
        ])
        .await;
        let run = |prompt| ["--yes", "--session", "chat.json", "run", prompt];
        let child = user.command(&run("Write.")).spawn().unwrap();
        until(|| model.requests().len() == 2).await;
        user.run(&run("Me too.")).await.shows(2, "is using it");
        signal(&child, request);
        assert_eq!(
            finish(child).await.code,
            (request != Signal::KILL).then_some(1)
        );
        user.run(&run("Go on.")).await.shows(0, "Done.");
        assert!(!last_results(&model)[0].is_error);
        assert_eq!(user.read("a.txt"), "once");
    }
}

#[tokio::test]
async fn a_file_that_is_no_session_is_left_alone() {
    let (user, model) = User::with_model([Reply::text("Hi")]).await;
    for text in [
        "My notes",
        r#"{"name": "package"}"#,
        r#"{"version": 1, "mess"#,
    ] {
        user.write("notes", text);
        user.run(&["run", "--session", "notes", "Hi"])
            .await
            .shows(2, "session file notes");
        assert_eq!(user.read("notes"), text);
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn the_model_cannot_write_its_session() {
    let (user, model) = User::with_model([
        Reply::call("write_file", writing("chat.json")),
        Reply::text("No."),
    ])
    .await;
    user.run(&["--yes", "run", "--session", "chat.json", "Hi"])
        .await
        .shows(0, "No.");
    assert!(last_results(&model)[0].text.contains("protected"));
}
