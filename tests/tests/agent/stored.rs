//! The stored form of a conversation, and taking over a history from elsewhere.

use crate::support::*;

/// Written by format version 1. Never regenerate it: every later version must still read it.
const VERSION_1: &str = include_str!("conversation-v1.json");

fn load_error(stored: &str) -> String {
    serde_json::from_str::<Conversation>(stored)
        .unwrap_err()
        .to_string()
}

#[tokio::test]
async fn a_version_1_file_is_read_and_resumed() {
    let rig = rig![done()];
    let mut chat: Conversation = serde_json::from_str(VERSION_1).unwrap();
    assert_eq!(
        json!(chat),
        serde_json::from_str::<Value>(VERSION_1).unwrap()
    );
    let paused = chat.paused_calls().next().unwrap();
    chat.approve(paused.id()).unwrap();
    rig.agent.resume(&mut chat).await.unwrap();
    assert_eq!(rig.results(), ["did a", "did b", "did c", "did d"]);
    assert!(!rig.journal.entries().contains(&"start a".into()));
    assert_eq!(rig.last().body()["container"], "container_1");
}

#[tokio::test]
async fn every_block_survives_a_store_that_reorders_and_rounds() {
    let input = r#"{"z": 0.12345678901234567890123, "a":123456789012345678901234567890}"#;
    let unknown = json!({"type": "hologram", "x": [1, {"y": null}]});
    let cited =
        json!({"type": "text", "text": " Grüße ", "citations": [{"type": "char_location"}]});
    let reply = Reply::new()
        .and_thinking(" Hm.\n")
        .and_block(json!({"type": "redacted_thinking"}))
        .and_block(cited.clone())
        .and_block(unknown.clone())
        .and_raw_call("read", input);
    let rig = rig![reply];
    let mut chat = Conversation::new();
    rig.agent.send(&mut chat, "Go.").step().await.unwrap();
    let loaded: Conversation = serde_json::from_value(json!(chat)).unwrap();
    assert!(loaded.messages().eq(chat.messages()));
    assert_eq!(loaded.usage(), chat.usage());

    rig.assert_resumes(&loaded).await;
    let request = rig.last();
    let sent = &messages(&request)[1];
    assert_eq!(
        kinds(sent),
        [
            "thinking",
            "redacted_thinking",
            "text",
            "hologram",
            "tool_use"
        ]
    );
    assert_eq!(sent["content"][0]["thinking"], " Hm.\n");
    assert_eq!(
        [&sent["content"][2], &sent["content"][3]],
        [&cited, &unknown]
    );
    assert!(request.raw().contains(input));
}

#[test]
fn a_newer_version_or_another_file_is_named_as_such() {
    assert!(load_error(r#"{"version": 2, "shape": []}"#).contains("format version 2"));
    for other in [
        "[]",
        "{}",
        "null",
        r#"{"version": "1"}"#,
        r#"{"version": 0}"#,
    ] {
        assert!(load_error(other).contains("not a stored conversation"));
    }
}

#[test]
fn a_damaged_file_is_refused() {
    let damages: [fn(&mut Value); 10] = [
        |file| _ = file["messages"].as_array_mut().unwrap().remove(2),
        |file| _ = file["messages"].as_array_mut().unwrap().remove(3),
        |file| _ = file["calls"].as_array_mut().unwrap().pop(),
        |file| file["calls"].as_array_mut().unwrap().swap(0, 1),
        |file| file["calls"][1]["state"] = "asleep".into(),
        |file| file["messages"][0] = r#"{"role":"user","content":[{"ty"#.into(),
        |file| file["messages"][0] = r#"{"role":"user","content":[]}"#.into(),
        |file| file["prompts"] = json!([r#"{"type":"text","text":" "}"#]),
        |file| file["awaits_reply"] = true.into(),
        |file| file["surprise"] = 1.into(),
    ];
    for damage in damages {
        let mut file = serde_json::from_str(VERSION_1).unwrap();
        damage(&mut file);
        assert!(load_error(&file.to_string()).contains("damaged"));
    }
    for length in (0..VERSION_1.trim_end().len()).step_by(7) {
        let cut = &VERSION_1[..VERSION_1.floor_char_boundary(length)];
        assert!(load_error(cut).contains("damaged"));
    }
}

fn imported_call() -> [Value; 2] {
    let call = json!({"type": "tool_use", "id": "t1", "name": "post", "input": {"key": "a"}});
    [
        json!({"role": "user", "content": "Go."}),
        json!({"role": "assistant", "content": [{"type": "text", "text": ""}, call]}),
    ]
}

#[tokio::test]
async fn an_imported_history_that_ends_in_a_call_gets_its_result() {
    let rig = rig![];
    rig.assert_resumes(&Conversation::from_messages(&imported_call()).unwrap())
        .await;
    rig.assert_results(&["!The call was interrupted, outcome unknown"]);
    assert!(rig.journal.entries().is_empty());
}

#[test]
fn an_imported_history_with_a_broken_pair_is_refused() {
    let [prompt, call] = imported_call();
    let result = json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1"}]});
    for history in [
        json!([prompt, call, prompt]),
        json!([prompt, prompt, result]),
    ] {
        let error = Conversation::from_messages(&history)
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("message 2: it must begin with one result"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn imported_thinking_that_the_api_rejects_is_left_out() {
    let rig = rig![done()];
    let reply = rig
        .agent
        .clone()
        .system("Another.")
        .run("Go.")
        .await
        .unwrap();
    let chat = reply.into_conversation().unwrap();
    let history = chat
        .messages()
        .map(|message| serde_json::from_str::<Value>(message).unwrap());
    rig.assert_goes_on(&Conversation::from_messages(&Vec::from_iter(history)).unwrap())
        .await;
    assert_eq!(kinds(&messages(&rig.last())[1]), ["text"]);
    assert_eq!(rig.model.rejections().len(), 1);
}
