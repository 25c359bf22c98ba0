//! The stream of events, back-pressure, and calls that start while the reply streams.

use crate::support::*;

#[tokio::test]
async fn a_run_reports_everything_in_order() {
    let first = Reply::new()
        .and_thinking("Let me see.")
        .and_text("Posting.")
        .and_call("post", json!({"key": "a"}))
        .usage(json!({"input_tokens": 7, "output_tokens": 3}));
    let last = done().usage(json!({"input_tokens": 20, "output_tokens": 2}));
    let rig = rig![
        Step::error(529, "Busy").header("retry-after-ms", "2"),
        first,
        last
    ];
    let (events, _) = drain(rig.agent.run("Go.").stream()).await;

    let mut told: Vec<(&str, String)> = Vec::new();
    for event in events {
        let (kind, text) = match event {
            Event::Text(text) => ("text", text),
            Event::Thinking(text) => ("thinking", text),
            Event::ToolInput { name, json, .. } if &*name == "post" => ("input", json),
            Event::CallStart(call) => ("start", call.input().into()),
            Event::CallEnd {
                result, duration, ..
            } if !duration.is_zero() => ("end", result.text().into()),
            Event::Retry { wait, .. } => ("retry", format!("{wait:?}")),
            Event::Turn {
                usage, stop_reason, ..
            } => ("turn", format!("{stop_reason} {}", usage.total_tokens())),
            Event::Done(reply) => (
                "done",
                format!("{} {}", reply.turns(), reply.usage().total_tokens()),
            ),
            other => panic!("{other:?}"),
        };
        match told.last_mut() {
            Some(last) if last.0 == kind => last.1 += &text,
            _ => told.push((kind, text)),
        }
    }
    let expected = [
        ("retry", "2ms"),
        ("thinking", "Let me see."),
        ("text", "Posting."),
        ("input", r#"{"key":"a"}"#),
        ("turn", "tool_use 10"),
        ("start", r#"{"key":"a"}"#),
        ("end", "did a"),
        ("text", "Done."),
        ("turn", "end_turn 22"),
        ("done", "2 32"),
    ];
    assert_eq!(told, expected.map(|(kind, text)| (kind, text.to_owned())));
}

#[tokio::test]
async fn a_reader_that_waits_holds_the_run_back_without_a_timeout() {
    let rig = rig![
        Reply::text("Posting.").and_call("post", json!({"key": "a"})),
        done()
    ];
    let limit = Duration::from_millis(400);
    let mut stream = rig.impatient_agent(limit).run("Go.").stream();
    assert!(matches!(stream.next().await, Some(Ok(Event::Text(_)))));
    tokio::time::sleep(limit * 2).await;
    assert!(rig.journal.entries().is_empty());
    assert_eq!(rig.model.requests().len(), 1);
    let (events, _) = drain(stream).await;
    assert!(matches!(events.last(), Some(Event::Done(_))));
}

#[tokio::test]
async fn giving_up_on_next_loses_no_event() {
    let pause = Duration::from_millis(5);
    let rig = rig![Reply::text("one ").and_wait(pause).and_text("two")];
    let (mut stream, mut events) = (rig.agent.run("Go.").stream(), Vec::new());
    loop {
        tokio::select! {
            biased;
            event = stream.next() => match event {
                Some(event) => events.push(event.unwrap()),
                None => break,
            },
            () = tokio::task::yield_now() => {}
        }
    }
    assert_eq!(streamed_text(&events), "one two");
}

/// What has run by the time that a reply, which never ends, has reached its closing text.
async fn run_while_streaming(reply: Reply, adapt: fn(Agent) -> Agent) -> Vec<String> {
    let rig = rig![reply.and_text("And then").stall_after(999)];
    let agent = adapt(rig.agent.clone());
    let mut stream = agent.run("Go.").stream();
    while !matches!(stream.next().await.unwrap().unwrap(), Event::Text(_)) {}
    _ = tokio::time::timeout(Duration::from_millis(50), drain(stream)).await;
    let mut entries = rig.journal.entries();
    entries.retain(|entry| entry.starts_with("start"));
    entries
}

#[tokio::test]
async fn read_only_calls_start_early_up_to_the_first_effect() {
    let reply = calls(&[("read", "a"), ("read", "b"), ("post", "c"), ("read", "d")]);
    assert_eq!(
        run_while_streaming(reply, |agent| agent).await,
        ["start a", "start b"]
    );
}

#[tokio::test]
async fn no_call_starts_early_past_the_hook() {
    let reply = calls(&[
        ("read", "a"),
        ("read", "denied"),
        ("read", "slow"),
        ("read", "d"),
    ]);
    let started = run_while_streaming(reply, |agent| {
        agent.hook(|call| async move {
            match call.input() {
                r#"{"key":"denied"}"# => Decision::deny("No."),
                r#"{"key":"slow"}"# => std::future::pending().await,
                _ => Decision::allow(),
            }
        })
    });
    assert_eq!(started.await, ["start a"]);
}

#[tokio::test]
async fn an_early_call_is_stopped_with_its_discarded_reply() {
    let reply = Reply::call("read", json!({"key": "a", "after": "never"}))
        .and_text("But")
        .and_wait(Duration::from_millis(30));
    let rig = rig![reply.stop_reason("refusal")];
    let error = assert_stops!(rig.agent.run("Go.").await, RunErrorKind::Refusal(_));
    assert_eq!(rig.journal.entries(), ["start a", "stopped a"]);
    rig.assert_resumes(&error.into_conversation().unwrap())
        .await;
    assert_eq!(messages(&rig.last()).len(), 1);
}
