//! Tool choice, on models that take a forced one and on those that do not.

use crate::support::*;
use agent_core::Thinking;

fn sent_choices(rig: &Rig) -> Value {
    let requests = rig.model.requests();
    requests
        .iter()
        .map(|request| request.body()["tool_choice"].clone())
        .collect()
}

async fn accepting_rig(replies: Vec<Reply>) -> Rig {
    Rig::new(
        ScriptedModel::start(replies)
            .await
            .unwrap()
            .accept_forced_choice(),
    )
}

#[tokio::test]
async fn a_choice_is_forced_for_the_first_request_only() {
    for (choice, sent) in [
        (
            ToolChoice::tool("post"),
            json!({"type": "tool", "name": "post"}),
        ),
        (ToolChoice::Any, json!({"type": "any"})),
        (ToolChoice::Auto, Value::Null),
    ] {
        let rig = accepting_rig(vec![calls(&[("post", "a")]), done()]).await;
        rig.agent.run("Go.").tool_choice(choice).await.unwrap();
        assert_eq!(sent_choices(&rig), json!([sent, null]));
        assert_eq!(rig.request(0).prompt(), "Go.");
    }
}

#[tokio::test]
async fn a_model_that_rejects_forcing_is_asked_in_words_from_then_on() {
    let rig = rig![
        calls(&[("post", "a")]),
        done(),
        calls(&[("post", "b")]),
        done()
    ];
    for agent in [
        rig.agent.clone(),
        rig.agent.clone().system("Another agent."),
    ] {
        agent
            .run("Go.")
            .tool_choice(ToolChoice::tool("post"))
            .await
            .unwrap();
    }
    let forced = json!({"type": "tool", "name": "post"});
    assert_eq!(sent_choices(&rig), json!([forced, null, null, null, null]));
    assert!(rig.request(3).prompt().contains("Call the `post` tool"));
}

#[tokio::test]
async fn a_rejection_with_thinking_on_says_nothing_of_the_model_without_it() {
    let script = [
        calls(&[("post", "a")]),
        done(),
        calls(&[("post", "b")]),
        done(),
    ];
    let rig = accepting_rig(script.into()).await;
    for agent in [
        rig.agent.clone().thinking(Thinking::Budget(2000)),
        rig.agent.clone(),
    ] {
        agent.run("Go.").tool_choice(ToolChoice::Any).await.unwrap();
    }
    let any = json!({"type": "any"});
    assert_eq!(sent_choices(&rig), json!([any, null, null, any, null]));
}

#[tokio::test]
async fn no_other_tool_and_no_text_passes_for_the_chosen_call() {
    let rig = rig![
        Reply::text("I have posted it."),
        calls(&[("read", "a"), ("edit", "b")]),
        calls(&[("read", "c"), ("post", "d"), ("edit", "e")]),
        done(),
    ];
    let reply = rig
        .agent
        .run("Go.")
        .tool_choice(ToolChoice::tool("post"))
        .await;
    assert_eq!(reply.unwrap().text(), "Done.");
    assert_eq!(
        rig.journal.entries(),
        ["start d", "end d", "start e", "end e"]
    );
    rig.assert_results(&["!Not run", "did d", "did e"]);
}

#[tokio::test]
async fn a_model_that_will_not_call_gets_two_reminders() {
    let never_runs = calls(&[("post", "a")]).stop_reason("end_turn");
    let rig = rig![done(), never_runs, Reply::new()];
    let outcome = rig.agent.run("Go.").tool_choice(ToolChoice::Any).await;
    let error = assert_stops!(outcome, RunErrorKind::ToolNotCalled);
    rig.assert_goes_on(&error.into_conversation().unwrap())
        .await;
}

#[tokio::test]
async fn a_step_sees_a_forced_choice_through() {
    let rig = rig![Reply::text("No need."), calls(&[("post", "a")])];
    let mut chat = Conversation::new();
    let step = rig
        .agent
        .send(&mut chat, "Go.")
        .tool_choice(ToolChoice::Any)
        .step();
    assert!(step.await.unwrap().is_none());
    assert_eq!(rig.journal.entries(), ["start a", "end a"]);
    rig.assert_resumes(&chat).await;
}

#[tokio::test]
async fn a_run_that_stopped_before_its_reminder_can_be_resumed() {
    let rig = rig![
        Reply::text("No need."),
        Step::error(400, "No"),
        calls(&[("post", "a")]),
        done()
    ];
    let mut chat = Conversation::new();
    let outcome = rig
        .agent
        .send(&mut chat, "Go.")
        .tool_choice(ToolChoice::Any)
        .await;
    assert_stops!(outcome, RunErrorKind::Api(_));
    rig.agent
        .resume(&mut chat)
        .tool_choice(ToolChoice::Any)
        .await
        .unwrap();
    assert_eq!(rig.results(), ["did a"]);
}

#[tokio::test]
async fn none_keeps_the_tools_declared_and_runs_none() {
    let rig = rig![calls(&[("read", "a"), ("post", "b")]), done()];
    rig.agent
        .run("Go.")
        .tool_choice(ToolChoice::None)
        .await
        .unwrap();
    assert_eq!(
        sent_choices(&rig),
        json!([{"type": "none"}, {"type": "none"}])
    );
    assert_eq!(rig.last().tool_names(), ["read", "post", "edit"]);
    assert!(rig.journal.entries().is_empty());
}

#[tokio::test]
async fn parallel_calls_can_be_turned_off_with_any_choice() {
    let rig = accepting_rig(vec![calls(&[("post", "a")]), done()]).await;
    let agent = rig.agent.clone().parallel_calls(false);
    agent.run("Go.").tool_choice(ToolChoice::Any).await.unwrap();
    let single = |kind| json!({"type": kind, "disable_parallel_tool_use": true});
    assert_eq!(sent_choices(&rig), json!([single("any"), single("auto")]));
}

#[tokio::test]
async fn a_switched_in_tool_is_asked_for_in_words() {
    let rig = accepting_rig(vec![Reply::call("extra", json!({})), done()]).await;
    let run = rig
        .agent
        .run("Go.")
        .switch_tools(plain_tool("extra", || async { Ok("ran") }));
    run.tool_choice(ToolChoice::tool("extra")).await.unwrap();
    assert_eq!(rig.results(), ["ran"]);
    assert_eq!(rig.model.rejections(), [""; 0]);
}

#[tokio::test]
async fn text_in_place_of_the_chosen_call_is_not_streamed() {
    let rig = rig![
        Reply::text("I have posted it."),
        Reply::text("Reading. ").and_call("read", json!({"key": "a"})),
        Reply::text("Posting. ").and_call("post", json!({"key": "b"})),
        done(),
    ];
    let run = rig.agent.run("Go.").tool_choice(ToolChoice::tool("post"));
    let (events, _) = drain(run.stream()).await;
    assert_eq!(streamed_text(&events), "Posting. Done.");
}

#[tokio::test]
async fn an_answer_beside_the_chosen_server_call_is_streamed_whole() {
    let search = json!({"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}});
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "s1", "content": []});
    let reply = Reply::text("Searching. ").and_block(search);
    let rig = rig![reply.and_block(found).and_text("Found.")];
    let run = rig.agent.run("Go.").tool_choice(ToolChoice::Any);
    let (events, error) = drain(run.stream()).await;
    assert!(error.is_none(), "{error:?}");
    assert_eq!(streamed_text(&events), "Searching. Found.");
}

#[tokio::test]
async fn a_wrong_name_under_any_gets_the_nearest_tool() {
    let rig = rig![calls(&[("posts", "a")]), calls(&[("post", "a")]), done()];
    let run = rig.agent.run("Go.").tool_choice(ToolChoice::Any);
    assert_eq!(run.await.unwrap().text(), "Done.");
    assert_eq!(
        rig.request(rig.model.requests().len() - 2).tool_results()[0].text,
        "There is no tool named `posts` (did you mean `post`?). Available tools: read, post, edit."
    );
}

#[tokio::test]
async fn a_tool_that_does_not_exist_is_not_any_tool() {
    let rig = rig![calls(&[("pots", "a")]), done(), done()];
    let outcome = rig.agent.run("Go.").tool_choice(ToolChoice::Any).await;
    assert_stops!(outcome, RunErrorKind::ToolNotCalled);
}
