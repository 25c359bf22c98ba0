//! What the server does: its own tools, paused turns, containers, calls from code, compaction.

use crate::support::*;
use agent_core::Document;

fn server_call(name: &str) -> Value {
    json!({"type": "server_tool_use", "id": "srv_1", "name": name, "input": {"query": "q"}})
}

fn server_result(name: &str) -> Value {
    json!({"type": format!("{name}_tool_result"), "tool_use_id": "srv_1", "content": []})
}

fn paused_search() -> Reply {
    Reply::new()
        .and_block(server_call("web_search"))
        .stop_reason("pause_turn")
}

fn found() -> Reply {
    Reply::new()
        .and_block(server_result("web_search"))
        .and_text("Found.")
}

fn call_from_code(name: &str) -> Reply {
    let caller = json!({"type": "code_execution_20260521", "tool_id": "srv_1"});
    Reply::new()
        .and_block(server_call("code_execution"))
        .and_block(json!({"type": "tool_use", "name": name, "input": {}, "caller": caller}))
        .field("container", json!({"id": "box_1"}))
}

#[tokio::test]
async fn a_paused_turn_is_sent_back_as_it_is() {
    let rig = rig![paused_search(), found()];
    let search = json!({"type": "web_search_20260318", "name": "web_search", "max_uses": 2});
    let reply = rig
        .agent_with(Tool::server(search))
        .run("Go.")
        .await
        .unwrap();
    assert_eq!((reply.text(), reply.turns()), ("Found.", 2));
    assert_eq!(rig.last().body()["tools"][3]["max_uses"], 2);
    assert_eq!(last_kinds(&rig.last()), ["thinking", "server_tool_use"]);
}

#[tokio::test]
async fn a_prompt_and_an_instruction_wait_until_the_server_has_finished() {
    let beside_a_call = calls(&[("read", "a")]).and_block(server_call("web_search"));
    for open in [paused_search(), beside_a_call] {
        let rig = rig![open, found(), done()];
        let mut chat = Conversation::new();
        rig.agent.send(&mut chat, "Go.").step().await.unwrap();
        let mut chat = reloaded(&chat);
        let reply = rig
            .agent
            .send(&mut chat, "Also this.")
            .instruct("In French.")
            .await;
        assert_eq!(reply.unwrap().text(), "Done.");
        assert_eq!(rig.request(1).prompt(), "Go.");
        assert_eq!(rig.last().prompt(), "Also this.");
        assert_eq!(messages(&rig.last()).last().unwrap()["role"], "system");
    }
}

#[tokio::test]
async fn server_work_that_is_refused_can_be_given_up() {
    for open in [paused_search(), call_from_code("read")] {
        let rig = rig![open, Reply::new().stop_reason("refusal")];
        let mut chat = Conversation::new();
        let outcome = rig
            .agent
            .send(&mut chat, "Go.")
            .instruct("In French.")
            .await;
        assert_stops!(outcome, RunErrorKind::Refusal(_));
        chat.retract();
        rig.assert_goes_on(&chat).await;
        assert_eq!(rig.last().prompt(), "Go on.");
        assert!(!rig.last().raw().contains("srv_1"));
    }
}

#[tokio::test]
async fn server_work_that_never_gets_its_result_does_not_block_the_next_prompt() {
    let unfinished = || done().and_block(server_call("web_search"));
    for rig in [
        rig![paused_search(), Reply::new()],
        rig![paused_search(), done()],
        rig![unfinished()],
        rig![unfinished().stop_reason("tool_use")],
    ] {
        let reply = rig.agent.run("Go.").await.unwrap();
        rig.assert_goes_on(&reply.into_conversation().unwrap())
            .await;
    }
}

#[tokio::test]
async fn a_call_from_code_gets_text_alone_in_its_container() {
    let ran = Reply::new()
        .and_block(server_result("code_execution"))
        .and_text("Ran.");
    let rig = rig![call_from_code("open"), ran];
    let open = ToolSet::from(plain_tool("open", || async {
        Ok(Document::text("Notes."))
    }));
    let agent = rig.agent_with(open.field("allowed_callers", json!(["code_execution_20260521"])));
    let mut chat = Conversation::new();
    agent.send(&mut chat, "Go.").step().await.unwrap();
    agent.resume(&mut reloaded(&chat)).await.unwrap();
    assert_eq!(rig.last().body()["container"], "box_1");
    rig.assert_results(&["[Code can read only the text"]);
}

#[tokio::test]
async fn an_expired_container_is_forgotten() {
    let first = done().field("container", json!({"id": "box_1"}));
    let rig = rig![
        first,
        Step::error(404, "Container box_1 has expired"),
        done(),
        done()
    ];
    let mut chat = Conversation::new();
    for prompt in ["One.", "Two.", "Three."] {
        rig.agent.send(&mut chat, prompt).await.unwrap();
    }
    let sent = rig
        .model
        .requests()
        .into_iter()
        .map(|request| request.body()["container"].clone());
    assert_eq!(Value::from_iter(sent), json!([null, "box_1", null, null]));
}

#[tokio::test]
async fn compaction_is_the_servers_and_its_block_is_sent_back() {
    let summary = json!({"type": "compaction", "content": "So far.", "encrypted_content": "x"});
    let iterations = json!([
        {"type": "compaction", "input_tokens": 60_000, "output_tokens": 500},
        {"type": "message", "input_tokens": 10, "output_tokens": 1},
    ]);
    let compacted = Reply::new()
        .and_block(summary.clone())
        .stop_reason("compaction");
    let last = done().usage(json!({"input_tokens": 0, "output_tokens": 0}));
    let rig = rig![compacted.usage(json!({"iterations": iterations})), last];
    let agent = rig
        .agent
        .clone()
        .compact_at(50_000)
        .clear_tool_results_at(30_000);
    let reply = agent.run("Go.").await.unwrap();
    assert_eq!(reply.usage().total_tokens(), 60_511);
    let edits = rig.last().body()["context_management"]["edits"].clone();
    assert_eq!(
        [&edits[0]["trigger"]["value"], &edits[1]["trigger"]["value"]],
        [30_000, 50_000]
    );

    // An agent without the setting still sends the beta that the block needs.
    rig.assert_goes_on(&reply.into_conversation().unwrap())
        .await;
    let request = rig.last();
    assert_eq!(messages(&request)[0]["content"][0]["text"], "Go.");
    assert_eq!(messages(&request)[1]["content"][0], summary);
}

#[tokio::test]
async fn a_history_that_is_too_long_is_an_error_and_is_not_trimmed() {
    let rig = rig![done(), done()];
    let mut chat = Conversation::new();
    rig.agent.send(&mut chat, "First.").await.unwrap();
    let error = rig
        .agent
        .send(&mut chat, "long".repeat(1_000_001))
        .await
        .unwrap_err();
    assert!(error.to_string().contains("prompt is too long"));
    rig.agent
        .clone()
        .compact_at(150_000)
        .resume(&mut chat)
        .await
        .unwrap();
    assert_eq!(messages(&rig.last()).len(), 3);
}
