//! Deferred tools, and changing tools or instructions in the middle of a conversation.

use crate::support::*;

fn extra(name: &str) -> ToolSet {
    plain_tool(name, || async { Ok("ran") }).into()
}

fn finds_and_calls(name: &str) -> Reply {
    let search = json!({"type": "server_tool_use", "id": "s1", "name": "tool_search_tool_bm25", "input": {}});
    let references = json!([{"type": "tool_reference", "tool_name": name}]);
    let content = json!({"type": "tool_search_tool_search_result", "tool_references": references});
    Reply::new()
        .and_block(search)
        .and_block(
            json!({"type": "tool_search_tool_result", "tool_use_id": "s1", "content": content}),
        )
        .and_call(name, json!({}))
}

fn keeps_thinking(rig: &Rig) -> bool {
    kinds(&messages(&rig.last())[1]).contains(&"thinking")
}

#[tokio::test]
async fn deferred_tools_come_with_a_search_tool() {
    let rig = rig![finds_and_calls("rare"), done()];
    rig.agent
        .clone()
        .tools(extra("rare").deferred())
        .run("Go.")
        .await
        .unwrap();
    assert_eq!(rig.last().tool_names(), ["tool_search_tool_bm25", "rare"]);
    assert_eq!(rig.last().body()["tools"][1]["defer_loading"], true);
    assert_eq!(rig.results(), ["ran"]);
}

#[tokio::test]
async fn a_deploy_may_add_deferred_tools_or_remove_one_that_was_found() {
    let rig = rig![finds_and_calls("rare"), done(), done()];
    let mut chat = Conversation::new();
    rig.agent_with(extra("rare").deferred())
        .send(&mut chat, "Go.")
        .await
        .unwrap();
    let more = extra("rare").merge(extra("rarer")).unwrap().deferred();
    rig.agent_with(more).send(&mut chat, "More.").await.unwrap();
    assert!(keeps_thinking(&rig));
    rig.assert_goes_on(&chat).await;
    assert_eq!(rig.model.rejections(), [""; 0]);
}

#[tokio::test]
async fn a_changed_system_prompt_or_tool_set_wins_and_voids_only_the_thinking() {
    let changes: [fn(&Rig) -> Agent; 4] = [
        |rig| rig.agent.clone().system("Be thorough."),
        |rig| rig.agent_with(extra("new")),
        |rig| rig.agent.clone().tools(rig.tools.only(["read"]).unwrap()),
        |rig| rig.agent.clone().tools(ToolSet::new()),
    ];
    for change in changes {
        let rig = rig![calls(&[("post", "a")]), done(), done()];
        let mut chat = Conversation::new();
        rig.agent.send(&mut chat, "Go.").step().await.unwrap();
        let mut chat = reloaded(&chat);
        change(&rig).resume(&mut chat).await.unwrap();
        assert_eq!(rig.results(), ["did a"]);
        assert!(!keeps_thinking(&rig));

        change(&rig)
            .send(&mut reloaded(&chat), "More.")
            .await
            .unwrap();
        assert_eq!(kinds(&messages(&rig.last())[3]), ["thinking", "text"]);
        assert_eq!(rig.model.rejections(), [""; 0]);
    }
}

#[tokio::test]
async fn another_model_or_cache_lifetime_keeps_the_thinking() {
    let rig = rig![done(), done()];
    let mut chat = Conversation::new();
    rig.agent.send(&mut chat, "Go.").await.unwrap();
    let agent = rig
        .agent
        .clone()
        .model("claude-opus-5-6")
        .cache(agent_core::Cache::OneHour);
    agent.send(&mut reloaded(&chat), "More.").await.unwrap();
    assert!(keeps_thinking(&rig));
}

#[tokio::test]
async fn switching_tools_appends_to_the_history() {
    let uses_both = Reply::call("new", json!({})).and_call("post", json!({"key": "a"}));
    let rig = rig![done(), uses_both, done()];
    let mut chat = Conversation::new();
    rig.agent.send(&mut chat, "Go.").await.unwrap();
    let switched = rig
        .tools
        .only(["read", "edit"])
        .unwrap()
        .merge(extra("new"))
        .unwrap();
    rig.agent
        .send(&mut chat, "Switch.")
        .switch_tools(switched)
        .await
        .unwrap();
    assert_eq!(
        last_kinds(&rig.request(1)),
        ["tool_removal", "tool_addition"]
    );
    rig.assert_results(&["ran", "!There is no tool named `post`"]);

    rig.assert_goes_on(&chat).await;
    let request = rig.last();
    let back = &messages(&request).last().unwrap()["content"];
    assert_eq!(
        [&back[0]["tool"]["name"], &back[1]["tool"]["name"]],
        ["new", "post"]
    );
    assert_eq!(request.body()["tools"], rig.request(0).body()["tools"]);
    assert!(keeps_thinking(&rig));

    rig.model.push(done());
    rig.agent
        .clone()
        .tools(extra("other"))
        .send(&mut chat, "After a deploy.")
        .await
        .unwrap();
    assert_eq!(rig.model.rejections(), [""; 0]);
}

#[tokio::test]
async fn an_instruction_is_a_system_message_and_outlasts_an_empty_reply() {
    let rig = rig![Reply::new()];
    let mut chat = Conversation::new();
    rig.agent
        .send(&mut chat, "Go.")
        .instruct("In French.")
        .instruct(" ")
        .await
        .unwrap();
    assert!(chat.is_finished());
    rig.assert_goes_on(&chat).await;
    let instruction =
        json!({"role": "system", "content": [{"type": "text", "text": "In French."}]});
    for request in rig.model.requests() {
        assert_eq!(messages(&request).last(), Some(&instruction));
        assert_eq!(request.raw().matches("In French.").count(), 1);
    }
}
