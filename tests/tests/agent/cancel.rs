//! Cancelling, dropping and running out of time.

use crate::support::*;

/// Three calls in turn, of which the second never ends.
fn stuck_in_the_second() -> Reply {
    calls(&[("edit", "a")])
        .and_call("edit", json!({"key": "b", "after": "never"}))
        .and_call("edit", json!({"key": "c"}))
}

async fn assert_kept_and_stopped(rig: &Rig, chat: &Conversation) {
    rig.journal.wait_for("stopped b").await;
    rig.assert_resumes(chat).await;
    rig.assert_results(&[
        "did a",
        "!The call was interrupted, outcome unknown",
        "!The call was not run",
    ]);
    assert_eq!(
        rig.journal.entries(),
        ["start a", "end a", "start b", "stopped b"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancel_stops_the_tools_before_it_returns() {
    let rig = rig![stuck_in_the_second()];
    let mut chat = Conversation::new();
    let run = rig
        .agent
        .send(&mut chat, "Go.")
        .cancel_on(rig.journal.wait_for("start b"));
    let error = assert_stops!(run.await, RunErrorKind::Cancelled);
    assert_eq!(rig.journal.entries().last().unwrap(), "stopped b");
    assert!(error.usage().output_tokens > 1);
    assert_kept_and_stopped(&rig, &chat).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn dropping_the_future_or_the_stream_does_the_same() {
    for streams in [false, true] {
        let rig = rig![stuck_in_the_second()];
        let mut chat = Conversation::new();
        let run = rig.agent.send(&mut chat, "Go.");
        tokio::select! {
            () = async { if streams { _ = drain(run.stream()).await } else { _ = run.await } } => {
                panic!("the run ended")
            }
            () = rig.journal.wait_for("start b") => {}
        }
        assert!(chat.usage().output_tokens > 1);
        assert_kept_and_stopped(&rig, &chat).await;
    }
}

#[tokio::test]
async fn a_result_that_the_reader_never_saw_is_kept() {
    let rig = rig![calls(&[("post", "a")])];
    let mut chat = Conversation::new();
    let mut stream = rig.agent.send(&mut chat, "Go.").stream();
    while !matches!(stream.next().await.unwrap().unwrap(), Event::CallStart(_)) {}
    rig.journal.wait_for("end a").await;
    drop(stream);
    rig.assert_resumes(&chat).await;
    assert_eq!(rig.results(), ["did a"]);
}

#[tokio::test]
async fn a_future_that_is_never_polled_still_leaves_its_prompt() {
    let rig = rig![];
    let mut chat = Conversation::new();
    drop(rig.agent.send(&mut chat, "One.").into_future());
    drop(rig.agent.send(&mut chat, "Two.").stream());
    drop(rig.agent.send(&mut chat, "Three.").step());
    drop(rig.agent.send(&mut chat, "Four.").extract::<u8>());
    rig.assert_resumes(&chat).await;
    assert_eq!(rig.last().prompt(), "One.\nTwo.\nThree.\nFour.");
}

#[tokio::test]
async fn the_time_budget_stops_a_call_a_stream_or_a_wait_for_a_retry() {
    for step in [
        stuck_in_the_second().into(),
        done().stall_after(6).into(),
        Step::error(429, "Slow down").header("retry-after", "50"),
    ] {
        let rig = rig![step];
        let agent = rig.agent.clone().time_budget(Duration::from_millis(400));
        let outcome = tokio::time::timeout(PATIENCE / 2, agent.run("Go."))
            .await
            .unwrap();
        let error = assert_stops!(outcome, RunErrorKind::TimeBudget);
        rig.assert_resumes(&error.into_conversation().unwrap())
            .await;
    }
}

/// Hold a thread until the test lets go.
#[tool(exclusive)]
fn block(#[state] journal: &Journal) {
    journal.add("blocking");
    tokio::runtime::Handle::current().block_on(journal.wait_for("let go"));
    journal.add("returned");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_thread_that_outlives_a_cancel_keeps_its_exclusivity() {
    let rig = rig![
        Reply::call("block", json!({})),
        calls(&[("post", "a")]),
        done()
    ];
    let (agent, mut chat) = (
        rig.agent_with(tool_set![block(rig.journal.clone())]),
        Conversation::new(),
    );
    let run = agent
        .send(&mut chat, "Go.")
        .cancel_on(rig.journal.wait_for("blocking"));
    assert_stops!(run.await, RunErrorKind::Cancelled);

    let mut stream = agent.resume(&mut chat).stream();
    while !matches!(stream.next().await.unwrap().unwrap(), Event::CallStart(_)) {}
    rig.assert_results(&["!The call was interrupted, outcome unknown"]);
    tokio::time::sleep(Duration::from_millis(30)).await;
    rig.journal.add("let go");
    drain(stream).await;
    assert_eq!(
        rig.journal.entries(),
        ["blocking", "let go", "returned", "start a", "end a"]
    );
}
