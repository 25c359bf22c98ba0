//! What the model reads after a run is stopped while code is running.

use std::time::Duration;

use agent_core::testing::{Reply, ScriptedModel};
use agent_core::{Agent, Conversation, Decision};
use agent_tools::code::Isolation;
use serde_json::json;

use crate::{Fixture, until};

crate::in_both_sandboxes!(an_interrupted_run_keeps_the_output_so_far);

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Cancel,
    Drop,
    CancelUnderReview,
}

async fn interrupted_result(isolation: Isolation, stop: Stop) -> String {
    let f = Fixture::new(isolation);
    let command = "echo step 1; echo careful >&2; sleep 0.2; touch printed; sleep 20";
    let call = Reply::call("execute_bash", json!({"command": command}));
    let model = ScriptedModel::start([call, Reply::text("Stopped.")])
        .await
        .unwrap();
    let mut agent = Agent::new(model.client()).tools(f.tools.clone());
    if stop == Stop::CancelUnderReview {
        agent = agent.hook(|_| async { Decision::review(|_| Ok("hidden".into())) });
    }
    let mut chat = Conversation::new();
    let marker = f.path("printed");
    let (run, printed) = (agent.send(&mut chat, "Go."), until(move || marker.exists()));
    if stop == Stop::Drop {
        tokio::select! {
            ended = run => panic!("{ended:?}"),
            () = printed => {}
        }
    } else {
        run.cancel_on(printed).await.unwrap_err();
    }
    until(|| f.processes() == 0).await;
    agent.resume(&mut chat).await.unwrap();
    model.requests()[1].tool_results()[0].text.clone()
}

async fn an_interrupted_run_keeps_the_output_so_far(isolation: Isolation) {
    for stop in [Stop::Cancel, Stop::Drop] {
        let text = interrupted_result(isolation.clone(), stop).await;
        let output = "\nstep 1\n[stderr]\ncareful\n[Stopped, because it was cancelled.";
        assert!(
            text.contains("interrupted") && text.contains(output),
            "{text}"
        );
    }
}

#[tokio::test]
async fn the_output_is_kept_without_a_sandbox_too() {
    an_interrupted_run_keeps_the_output_so_far(Isolation::None).await;
}

#[tokio::test]
async fn output_does_not_get_past_a_review() {
    let text = interrupted_result(Isolation::None, Stop::CancelUnderReview).await;
    assert!(
        text.contains("interrupted") && !text.contains("step 1"),
        "{text}"
    );
}

#[tokio::test]
async fn a_tool_that_times_out_reports_its_last_note() {
    /// Never ends.
    #[agent_core::tool]
    async fn stall(notes: Vec<String>) {
        for note in notes {
            agent_core::on_interrupt(move || note.clone()).await;
        }
        std::future::pending().await
    }

    let tools = agent_core::tool_set![stall].timeout(Duration::from_millis(200));
    agent_core::on_interrupt(|| "left outside any call".into()).await;
    let (noted, silent) = tokio::join!(
        tools.call("stall", r#"{"notes":["1 done","2 done"]}"#),
        tools.call("stall", r#"{"notes":[]}"#),
    );
    assert!(silent.text().ends_with("is unknown."), "{}", silent.text());
    assert_eq!(noted.text(), format!("{}\n2 done", silent.text()));
}
