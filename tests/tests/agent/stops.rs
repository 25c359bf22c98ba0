//! Every way in which a reply or a run can end, and going on from there.

use crate::support::*;
use agent_core::api::ApiError;

#[tokio::test]
async fn a_cut_off_call_never_runs_even_if_it_parses() {
    for input in [r#"{"key":"first ha"#, r#"{"key":"whole"}"#] {
        let rig = rig![
            Reply::new()
                .and_raw_call("read", input)
                .stop_reason("max_tokens")
        ];
        let error = assert_stops!(rig.agent.run("Go.").await, RunErrorKind::MaxTokens(_));
        assert!(error.to_string().contains("max_tokens"));
        rig.assert_resumes(&error.into_conversation().unwrap())
            .await;
        assert!(rig.journal.entries().is_empty());
        assert_eq!(rig.request(0).raw(), rig.request(1).raw());
    }
}

#[tokio::test]
async fn each_abnormal_stop_has_its_own_error_and_runs_no_effect() {
    for (reason, label) in [
        ("max_tokens", "max_tokens"),
        ("model_context_window_exceeded", "context_window"),
        ("refusal", "refusal"),
        ("schema_enforcement_failed", "schema_enforcement_failed"),
        ("server_timeout", "unknown_stop"),
        ("hologram", "unknown_stop"),
    ] {
        let reply = calls(&[("post", "a"), ("edit", "b")]).and_text("More");
        let rig = rig![reply.stop_reason(reason)];
        let error = rig.agent.run("Go.").await.unwrap_err();
        assert!(
            format!("{error:?}").starts_with(&format!("RunError({label}:")),
            "{error:?}"
        );
        assert!(error.usage().output_tokens > 1);
        assert_eq!(rig.model.requests().len(), 1);
        rig.assert_resumes(&error.into_conversation().unwrap())
            .await;
        assert!(rig.journal.entries().is_empty());
    }
}

#[tokio::test]
async fn a_refused_prompt_can_be_taken_back() {
    let details = json!({"type": "refusal", "category": "cyber", "explanation": null});
    let rig = rig![
        Reply::new()
            .stop_reason("refusal")
            .field("stop_details", details)
    ];
    let mut chat = Conversation::new();
    let outcome = rig.agent.send(&mut chat, "Forbidden.").await;
    let error = assert_stops!(outcome, RunErrorKind::Refusal(_));
    assert_eq!(error.to_string(), "the model refused: cyber");
    chat.retract();
    rig.assert_goes_on(&chat).await;
    assert!(!rig.last().raw().contains("Forbidden"));
}

#[tokio::test]
async fn calls_in_a_final_reply_do_not_run_and_the_run_ends() {
    for reason in ["end_turn", "stop_sequence"] {
        let rig = rig![
            done()
                .and_call("post", json!({"key": "a"}))
                .stop_reason(reason)
        ];
        let mut chat = Conversation::new();
        assert_eq!(
            rig.agent.send(&mut chat, "Go.").await.unwrap().text(),
            "Done."
        );
        assert!(reloaded(&chat).is_finished());
        rig.assert_goes_on(&chat).await;
        rig.assert_results(&["!Not run"]);
        assert!(rig.journal.entries().is_empty());
    }
}

#[tokio::test]
async fn a_reply_without_anything_to_send_back_is_a_normal_finish() {
    for reply in [
        Reply::new(),
        Reply::text(" "),
        Reply::new().and_thinking("Hm."),
        Reply::new().stop_reason("tool_use"),
    ] {
        let rig = rig![Reply::text("").and_call("read", json!({"key": "a"})), reply];
        let mut chat = Conversation::new();
        assert_eq!(
            rig.agent
                .send(&mut chat, "Go.")
                .await
                .unwrap()
                .text()
                .trim(),
            ""
        );
        rig.assert_goes_on(&chat).await;
        let request = rig.last();
        let sent = Vec::from_iter(messages(&request).iter().flat_map(kinds));
        assert_eq!(
            sent,
            ["text", "thinking", "tool_use", "tool_result", "text"]
        );
    }
}

#[tokio::test]
async fn the_turn_limit_and_a_rejection_keep_the_work() {
    let turn = || calls(&[("post", "a")]).usage(json!({"input_tokens": 10, "output_tokens": 5}));
    let rig = rig![turn(), turn(), turn(), turn(), Step::error(400, "No")];
    let outcome = rig.agent.clone().max_turns(2).run("Go.").await;
    let error = assert_stops!(outcome, RunErrorKind::TurnLimit);
    assert_eq!(error.usage().total_tokens(), 30);

    let mut chat = error.into_conversation().unwrap();
    let (_, error) = drain(rig.agent.resume(&mut chat).stream()).await;
    let error = assert_stops!(error.map_or(Ok(()), Err), RunErrorKind::Api(_));
    assert_eq!(
        (error.usage().total_tokens(), chat.usage().total_tokens()),
        (30, 60)
    );
    rig.assert_resumes(&chat).await;
    assert_eq!(rig.last().raw().matches("did a").count(), 4);
    assert_eq!(rig.journal.entries().len(), 8);
}

#[tokio::test]
async fn a_model_that_never_ends_is_stopped_after_fifty_turns() {
    for reply in [calls(&[("read", "a")]), done().stop_reason("pause_turn")] {
        let rig = Rig::new(
            ScriptedModel::answering(move |_| reply.clone())
                .await
                .unwrap(),
        );
        assert_stops!(rig.agent.run("Go.").await, RunErrorKind::TurnLimit);
        assert_eq!(rig.model.requests().len(), 50);
    }
}

#[tokio::test]
async fn an_error_in_the_stream_is_retried_only_before_output() {
    let broken_after = |events| {
        let reply = Reply::text("Hello there").error_after(events, "overloaded_error");
        Step::from(reply).header("retry-after-ms", "1")
    };
    let rig = rig![broken_after(1), done(), broken_after(6)];
    let mut chat = Conversation::new();
    let (events, error) = drain(rig.agent.send(&mut chat, "Go.").stream()).await;
    assert!(
        error.is_none()
            && matches!(
                events[0],
                Event::Retry {
                    call: None,
                    attempt: 1,
                    ..
                }
            )
    );
    assert_eq!(streamed_text(&events), "Done.");

    let (events, error) = drain(rig.agent.send(&mut chat, "Again.").stream()).await;
    assert_eq!(streamed_text(&events), "Hel");
    assert!(error.unwrap().to_string().contains("overloaded_error"));
    rig.assert_resumes(&chat).await;
    assert!(!rig.last().raw().contains("Hel"));
}

#[tokio::test]
async fn a_stream_that_breaks_anywhere_runs_no_effect() {
    let reply = || calls(&[("post", "a"), ("edit", "b")]);
    let cut = (0..20).map(|events| reply().cut_after(events));
    let garbled = (1..20).map(|events| reply().garble_after(events));
    let rig = rig![];
    let agent = rig.impatient_agent(PATIENCE);
    let mut chat = Conversation::new();
    for broken in cut.chain(garbled) {
        rig.model.push(broken);
        assert_stops!(
            agent.send(&mut chat, "Go.").await,
            RunErrorKind::Api(ApiError::Connection(_) | ApiError::Malformed(_))
        );
    }
    assert_eq!(chat.messages().len(), 0);
    rig.assert_resumes(&chat).await;
    assert!(rig.journal.entries().is_empty());
}

#[tokio::test]
async fn silence_times_out_and_a_slow_stream_does_not() {
    let pause = Duration::from_millis(50);
    let slow = (0..16).fold(Reply::new(), |reply, _| reply.and_wait(pause).and_text("a"));
    let rig = rig![calls(&[("post", "a")]).stall_after(99), slow];
    let (agent, mut chat) = (rig.impatient_agent(pause * 10), Conversation::new());
    let outcome = agent.send(&mut chat, "Go.").await;
    assert_stops!(outcome, RunErrorKind::Api(ApiError::Timeout(_)));
    assert_eq!(agent.resume(&mut chat).await.unwrap().text().len(), 16);
    assert!(rig.journal.entries().is_empty());
}

#[tokio::test]
async fn calls_that_share_an_id_are_kept_out_of_the_history() {
    let call = json!({"type": "tool_use", "id": "same", "name": "post", "input": {"key": "a"}});
    let rig = rig![Reply::new().and_block(call.clone()).and_block(call)];
    let outcome = rig.agent.run("Go.").await;
    let error = assert_stops!(outcome, RunErrorKind::Api(ApiError::Malformed(_)));
    rig.assert_resumes(&error.into_conversation().unwrap())
        .await;
    assert!(rig.journal.entries().is_empty());
}

#[tokio::test]
async fn a_rejected_beta_does_not_stay_with_the_conversation() {
    let rig = rig![Step::error(400, "Unexpected value for `anthropic-beta`")];
    let outcome = rig.agent.clone().beta("mistyped").run("Go.").await;
    rig.assert_resumes(&outcome.unwrap_err().into_conversation().unwrap())
        .await;
    assert_eq!(rig.request(0).header("anthropic-beta"), Some("mistyped"));
    assert_eq!(rig.last().header("anthropic-beta"), None);
}
