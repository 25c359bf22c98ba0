//! Typed answers.

use crate::support::*;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Order {
    item: String,
    #[schemars(range(min = 1))]
    count: u32,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
enum Shape {
    Point,
    Circle { radius: u8 },
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Tree {
    children: Vec<Tree>,
}

type Counts = BTreeMap<String, u8>;

fn tea(count: u32) -> Order {
    Order {
        item: "tea".into(),
        count,
    }
}

fn tea_text(count: u32) -> Reply {
    Reply::text(json!({"item": "tea", "count": count}).to_string())
}

fn counts(count: i32) -> Reply {
    Reply::call("return_result", json!({"value": {"a": count}}))
}

/// Extracts after one call, from a model that answers in the way that it is asked to. Also gives
/// whether that was `output_config.format`.
async fn extracted<T: DeserializeOwned + JsonSchema + Send + 'static>(answer: Value) -> (T, bool) {
    let has_format = |request: &Request| request.body()["output_config"]["format"].is_object();
    let answer = Step::with(move |request| match has_format(request) {
        true => Reply::text("A remark.").and_text(answer.to_string()),
        false => Reply::call("return_result", answer.clone()),
    });
    let rig = rig![calls(&[("post", "a")]), answer];
    let mut chat = Conversation::new();
    let value = rig.agent.send(&mut chat, "Go.").extract().await.unwrap();
    assert_eq!(rig.results(), ["did a"]);
    assert!(reloaded(&chat).is_finished());
    rig.assert_goes_on(&chat).await;
    assert_eq!(rig.model.rejections(), [""; 0]);
    (value, has_format(&rig.request(0)))
}

#[tokio::test]
async fn a_type_that_a_format_can_express_uses_one() {
    let order = json!({"item": "tea", "count": 2});
    assert_eq!(extracted(order.clone()).await, (tea(2), true));
    assert_eq!(
        extracted(json!({"value": [order]})).await,
        (vec![tea(2)], true)
    );
    assert_eq!(extracted(json!({"value": 7})).await, (7u8, true));
    assert_eq!(
        extracted(json!({"value": null})).await,
        (None::<Order>, true)
    );
    assert_eq!(
        extracted(json!({"value": "Point"})).await,
        (Shape::Point, true)
    );
    let circle = json!({"value": {"Circle": {"radius": 3}}});
    assert_eq!(extracted(circle).await, (Shape::Circle { radius: 3 }, true));
}

#[tokio::test]
async fn any_other_type_uses_a_tool() {
    let map = Counts::from([("a".into(), 1)]);
    assert_eq!(extracted(json!({"value": {"a": 1}})).await, (map, false));
    assert_eq!(
        extracted(json!({"value": [1, {}]})).await,
        (json!([1, {}]), false)
    );
    let tree = Tree {
        children: vec![Tree { children: vec![] }],
    };
    assert_eq!(
        extracted(json!({"children": [{"children": []}]})).await,
        (tree, false)
    );
    assert_eq!(
        extracted::<(u8, String)>(json!({"value": [1, "a"]}))
            .await
            .0,
        (1u8, "a".to_owned())
    );
}

#[tokio::test]
async fn an_answer_that_does_not_fit_is_sent_back() {
    let rig = rig![Reply::text("Two teas."), tea_text(0), tea_text(2)];
    let (order, reply) = rig
        .agent
        .run("Go.")
        .extract_with_reply::<Order>()
        .await
        .unwrap();
    assert_eq!((order, reply.turns()), (tea(2), 3));
    assert!(
        rig.last().prompt().contains("count"),
        "{}",
        rig.last().prompt()
    );
    assert_eq!(reply.usage(), reply.into_conversation().unwrap().usage());

    let rig = rig![Reply::text("One."), counts(-1), counts(1)];
    assert_eq!(
        rig.agent.run("Go.").extract::<Counts>().await.unwrap()["a"],
        1
    );
    rig.assert_results(&["!Invalid arguments"]);
}

#[tokio::test]
async fn corrections_are_bounded() {
    let rig = rig![
        tea_text(0),
        tea_text(0),
        tea_text(0),
        counts(-1),
        counts(-1),
        counts(-1)
    ];
    let outcome = rig.agent.run("Go.").extract::<Order>().await;
    let error = assert_stops!(outcome, RunErrorKind::InvalidAnswer(_));
    assert!(error.to_string().contains("count") && error.usage().output_tokens > 0);

    let outcome = rig.agent.run("Go.").extract::<Counts>().await;
    let error = assert_stops!(outcome, RunErrorKind::InvalidAnswer(_));
    assert!(error.to_string().contains("value"), "{error}");
    rig.assert_goes_on(&error.into_conversation().unwrap())
        .await;
}

#[tokio::test]
async fn a_cut_off_answer_is_not_an_answer() {
    let rig = rig![
        tea_text(2).stop_reason("max_tokens"),
        counts(1).stop_reason("max_tokens")
    ];
    assert_stops!(
        rig.agent.run("Go.").extract::<Order>().await,
        RunErrorKind::MaxTokens(_)
    );
    assert_stops!(
        rig.agent.run("Go.").extract::<Counts>().await,
        RunErrorKind::MaxTokens(_)
    );
}

#[tokio::test]
async fn a_run_that_stopped_before_its_correction_can_be_resumed() {
    let rig = rig![tea_text(0), tea_text(2)];
    let (agent, mut chat) = (rig.agent.clone().max_turns(1), Conversation::new());
    let outcome = agent.send(&mut chat, "Go.").extract::<Order>().await;
    assert_stops!(outcome, RunErrorKind::TurnLimit);
    assert_eq!(
        agent.resume(&mut chat).extract::<Order>().await.unwrap(),
        tea(2)
    );
}

#[tokio::test]
async fn either_way_works_in_the_middle_of_a_conversation() {
    let rig = rig![done(), tea_text(2), counts(1)];
    let mut chat = Conversation::new();
    rig.agent.send(&mut chat, "Hello.").await.unwrap();
    rig.agent
        .send(&mut chat, "Order?")
        .extract::<Order>()
        .await
        .unwrap();
    assert_eq!(kinds(&messages(&rig.last())[1]), ["thinking", "text"]);
    rig.agent
        .send(&mut chat, "Counts?")
        .extract::<Counts>()
        .await
        .unwrap();
    rig.assert_goes_on(&chat).await;
    assert_eq!(rig.model.rejections(), [""; 0]);
}

#[tokio::test]
async fn it_goes_with_a_forced_choice_and_passes_the_hook_by() {
    let rig = rig![counts(9), calls(&[("read", "a")]), counts(1)];
    let agent = rig.agent.clone().hook(|call| async move {
        if call.is_read_only() {
            Decision::allow()
        } else {
            Decision::pause()
        }
    });
    let run = agent.run("Go.").tool_choice(ToolChoice::tool("read"));
    assert_eq!(run.extract::<Counts>().await.unwrap()["a"], 1);
    assert_eq!(rig.results(), ["did a"]);
}

#[tokio::test]
async fn an_answer_given_before_the_prompt_was_seen_does_not_count() {
    let search = json!({"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}});
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "s1", "content": []});
    let early = Reply::new()
        .and_block(found)
        .and_call("return_result", json!({"value": {"a": 9}}));
    let rig = rig![
        Reply::new().and_block(search).stop_reason("pause_turn"),
        early,
        counts(1)
    ];
    let mut chat = Conversation::new();
    rig.agent.send(&mut chat, "Search.").step().await.unwrap();
    let answer: Counts = rig.agent.send(&mut chat, "Count.").extract().await.unwrap();
    assert_eq!(answer["a"], 1);
}

#[tokio::test]
async fn the_answer_itself_is_not_the_call_that_any_requires() {
    let rig = rig![counts(9), calls(&[("read", "a")]), counts(1)];
    let run = rig.agent.run("Go.").tool_choice(ToolChoice::Any);
    assert_eq!(run.extract::<Counts>().await.unwrap()["a"], 1);
    assert_eq!(rig.results(), ["did a"]);

    let without_tools = Agent::new(rig.model.client());
    let run = without_tools.run("Go.").tool_choice(ToolChoice::Any);
    assert_stops!(run.extract::<Counts>().await, RunErrorKind::Setup(_));
}

#[tokio::test]
async fn an_answer_counts_only_if_the_calls_beside_it_succeed() {
    for (input, expected) in [(json!({"key": "a"}), 9), (json!({}), 0)] {
        let rig = rig![counts(9).and_call("post", input), counts(0)];
        let answer: Counts = rig.agent.run("Go.").extract().await.unwrap();
        assert_eq!(answer["a"], expected);
    }
}

#[tokio::test]
async fn an_answer_held_behind_a_paused_call_is_asked_for_again() {
    for (approves, prompt) in [(false, None), (true, None), (true, Some("Count anew."))] {
        let early = calls(&[("post", "a")]).and_call("return_result", json!({"value": {"a": 9}}));
        let rig = rig![early, done(), counts(0)];
        let agent = rig.agent.clone().hook(|_| async { Decision::pause() });
        let mut chat = Conversation::new();
        let outcome = agent.send(&mut chat, "Go.").extract::<Counts>().await;
        assert_stops!(outcome, RunErrorKind::Paused(1));

        let call = chat.paused_calls().next().unwrap();
        match approves {
            true => chat.approve(call.id()).unwrap(),
            false => chat.deny(call.id(), "No.").unwrap(),
        }
        let run = match prompt {
            Some(prompt) => agent.send(&mut chat, prompt),
            None => agent.resume(&mut chat),
        };
        let answer: Counts = run.extract().await.unwrap();
        assert_eq!(answer["a"], 0, "{approves} {prompt:?}");
    }
}

#[tokio::test]
async fn an_empty_reply_is_not_an_answer_whose_fields_are_all_absent() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Found {
        name: Option<String>,
    }
    let rig = rig![Reply::new(), Reply::text(r#"{"name":"a"}"#)];
    let found: Found = rig.agent.run("Go.").extract().await.unwrap();
    assert_eq!(found.name.as_deref(), Some("a"));
}
