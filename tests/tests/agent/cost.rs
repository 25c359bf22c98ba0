//! Usage, budgets, counting, caching and the model's settings.

use crate::support::*;
use agent_core::{Cache, Effort, Prices, Thinking};

fn billed(reply: Reply) -> Reply {
    reply.usage(json!({
        "input_tokens": 100,
        "output_tokens": 10,
        "cache_read_input_tokens": 1000,
        "cache_creation_input_tokens": 200,
        "cache_creation": {"ephemeral_5m_input_tokens": 160, "ephemeral_1h_input_tokens": 40},
    }))
}

#[tokio::test]
async fn usage_adds_up_over_turns_and_has_a_cost() {
    let rig = rig![billed(calls(&[("read", "a")])), billed(done())];
    let usage = rig.agent.run("Go.").await.unwrap().usage();
    assert_eq!((usage.input_tokens, usage.output_tokens), (200, 20));
    assert_eq!(
        (usage.cache_read_tokens, usage.cache_write_tokens),
        (2000, 400)
    );
    let cost = usage.cost(Prices {
        input: 2.0,
        output: 10.0,
        cache_read: 0.1,
    });
    let by_kind = 200.0 * 2.0 + 20.0 * 10.0 + 2000.0 * 0.1 + 320.0 * 2.5 + 80.0 * 4.0;
    assert!((cost - by_kind / 1e6).abs() < 1e-12, "{cost}");
}

#[tokio::test]
async fn attempts_that_failed_are_counted() {
    let retried =
        Step::from(billed(done()).error_after(1, "api_error")).header("retry-after-ms", "1");
    let rig = rig![retried, billed(done()).cut_after(6)];
    let error = assert_stops!(rig.agent.run("Go.").await, RunErrorKind::Api(_));
    assert_eq!(error.usage().total_input_tokens(), 2600);
}

#[tokio::test]
async fn the_token_budget_stops_before_the_next_request() {
    let turn = |key| billed(calls(&[("post", key)]));
    let rig = rig![turn("a"), turn("b"), done()];
    let agent = rig.agent.clone().token_budget(2000);
    let error = assert_stops!(agent.run("Go.").await, RunErrorKind::TokenBudget);
    assert_eq!(
        (error.usage().total_tokens(), rig.model.requests().len()),
        (2620, 2)
    );
    agent
        .resume(&mut error.into_conversation().unwrap())
        .await
        .unwrap();
    assert_eq!(rig.results(), ["did b"]);
}

#[tokio::test]
async fn count_tokens_counts_what_a_run_would_send() {
    let rig = rig![done()];
    let agent = rig.agent.clone().effort(Effort::Low).compact_at(50_000);
    let count = agent.count_tokens("Go.").await.unwrap();
    assert_eq!(count, agent.run("Go.").await.unwrap().usage().input_tokens);
    assert!(
        agent
            .tools(ToolSet::new())
            .count_tokens("Go.")
            .await
            .unwrap()
            < count
    );
}

#[tokio::test]
async fn tools_system_prompt_and_history_are_marked_with_the_chosen_lifetime() {
    for (cache, marker) in [
        (None, json!({"type": "ephemeral"})),
        (
            Some(Cache::OneHour),
            json!({"type": "ephemeral", "ttl": "1h"}),
        ),
        (Some(Cache::Off), Value::Null),
    ] {
        let rig = rig![done()];
        cache
            .into_iter()
            .fold(rig.agent.clone(), Agent::cache)
            .run("Go.")
            .await
            .unwrap();
        let request = rig.last();
        let body = request.body();
        for marked in [body, &body["system"][0], &body["tools"][2]] {
            assert_eq!(marked["cache_control"], marker);
        }
    }
}

#[tokio::test]
async fn the_callers_own_markers_count_toward_the_four() {
    let rig = rig![done()];
    let tools = rig
        .tools
        .field("cache_control", json!({"type": "ephemeral"}));
    rig.agent.clone().tools(tools).run("Go.").await.unwrap();
    assert_eq!(rig.last().raw().matches("cache_control").count(), 4);
    assert!(rig.last().body()["cache_control"].is_object());
}

#[tokio::test]
async fn each_request_begins_with_the_bytes_of_the_one_before() {
    let rig = rig![];
    let mut chat = Conversation::new();
    for turn in 0..40 {
        rig.model.push(calls(&[("read", "é\"")]));
        // As in a new process: nothing but the stored conversation is carried over.
        let agent = Agent::new(rig.model.client())
            .system("Be brief.")
            .tools(rig![].tools);
        let run = if turn == 0 {
            agent.send(&mut chat, "Go.")
        } else {
            agent.resume(&mut chat)
        };
        run.step().await.unwrap();
        chat = reloaded(&chat);
    }
    for pair in rig.model.requests().windows(2) {
        let (prefix, _) = pair[0].raw().rsplit_once(r#"],"max_tokens""#).unwrap();
        assert!(pair[1].raw().starts_with(prefix));
    }
    assert_eq!(messages(&rig.last()).len(), 79);
}

#[tokio::test]
async fn settings_and_extra_fields_reach_the_request() {
    let rig = rig![done(), Reply::text(r#"{"value":1}"#)];
    Agent::new(rig.model.client()).run("Go.").await.unwrap();
    let mut members = Vec::from_iter(rig.last().body().as_object().unwrap().keys().cloned());
    members.sort();
    assert_eq!(
        members,
        ["cache_control", "max_tokens", "messages", "model", "stream"]
    );

    let agent = rig.agent.clone().model("claude-opus-5-6").max_tokens(500);
    let agent = agent.thinking(Thinking::Summarized).effort(Effort::XHigh);
    let agent = agent.field("metadata", json!({"user_id": "u"}));
    agent.run("Go.").extract::<u8>().await.unwrap();
    for (pointer, value) in [
        ("/model", json!("claude-opus-5-6")),
        ("/max_tokens", json!(500)),
        (
            "/thinking",
            json!({"type": "adaptive", "display": "summarized"}),
        ),
        ("/output_config/effort", json!("xhigh")),
        ("/output_config/format/type", json!("json_schema")),
        ("/metadata/user_id", json!("u")),
    ] {
        assert_eq!(rig.last().body().pointer(pointer), Some(&value));
    }
}
