//! The hook, approvals across a restart, and driving a run by steps.

use crate::support::*;

fn asking_first(rig: &Rig) -> Agent {
    rig.agent.clone().hook(|call| async move {
        if call.is_read_only() {
            Decision::allow()
        } else {
            Decision::pause()
        }
    })
}

/// Runs to the pause, and gives the conversation as another process would load it.
async fn paused(rig: &Rig) -> (Conversation, Vec<String>) {
    let error = assert_stops!(asking_first(rig).run("Go.").await, RunErrorKind::Paused(_));
    let chat = reloaded(&error.into_conversation().unwrap());
    let ids = chat
        .paused_calls()
        .map(|call| call.id().to_owned())
        .collect();
    (chat, ids)
}

#[tokio::test]
async fn a_hook_allows_denies_replaces_and_reviews() {
    let rig = rig![
        calls(&[("read", "a"), ("post", "b"), ("edit", "c"), ("edit", "d")]),
        done()
    ];
    let agent = rig.agent.clone().hook(|call| async move {
        assert_eq!(call.context().get(), Some(&7u8));
        match (call.is_read_only(), call.name(), call.input()) {
            (true, ..) => Decision::allow(),
            (_, "post", _) => Decision::deny("Not on Sundays."),
            (_, _, r#"{"key":"c"}"#) => Decision::replace("from the cache"),
            _ => Decision::review(|result| Ok(result.text().to_uppercase().into())),
        }
    });
    agent.run("Go.").context(7u8).await.unwrap();
    let denied = "!Not run: the call was denied. Not on Sundays.";
    assert_eq!(rig.results(), ["did a", denied, "from the cache", "DID D"]);
    assert_eq!(
        rig.journal.entries(),
        ["start a", "end a", "start d", "end d"]
    );
}

#[tokio::test]
async fn a_review_can_pass_on_an_error_or_a_cut_result_unchanged() {
    let mut sent = Vec::new();
    for reviews in [false, true] {
        let rig = rig![calls(&[("big", "a"), ("broken", "b")]), done()];
        let tools = tool_set![
            ..plain_tool("big", || async { Ok("é".repeat(1000)) }),
            ..plain_tool("broken", || async { Err::<(), _>("no".into()) }),
        ];
        let agent = rig.agent_with(tools.max_result_bytes(7));
        let agent = agent.hook(move |_| async move {
            match reviews {
                true => Decision::review(agent_core::ToolResult::into_result),
                false => Decision::allow(),
            }
        });
        agent.run("Go.").await.unwrap();
        rig.assert_results(&["ééé\n[Cut: 1994 more", "!no"]);
        sent.push(rig.results());
    }
    assert_eq!(sent[0], sent[1]);
}

#[tokio::test]
async fn a_review_that_panics_lets_nothing_through() {
    let rig = rig![calls(&[("post", "secret")]), done()];
    let agent = rig
        .agent
        .clone()
        .hook(|_| async { Decision::review(|_| panic!("no redaction")) });
    agent.run("Go.").await.unwrap();
    rig.assert_results(&["!The call ran, but"]);
}

#[tokio::test]
async fn another_process_approves_or_denies_each_paused_call() {
    let rig = rig![
        calls(&[("read", "a"), ("edit", "b"), ("post", "c"), ("read", "d")]),
        done()
    ];
    let (mut chat, ids) = paused(&rig).await;
    let waiting = Vec::from_iter(chat.paused_calls().map(|call| call.input().to_owned()));
    assert_eq!(waiting, [r#"{"key":"b"}"#, r#"{"key":"c"}"#]);
    assert_eq!(rig.journal.entries(), ["start a", "end a"]);

    chat.approve(&ids[0]).unwrap();
    chat.deny(&ids[1], "Too dear.").unwrap();
    assert!(chat.approve(&ids[1]).is_err() && chat.approve("other").is_err());
    asking_first(&rig)
        .resume(&mut reloaded(&chat))
        .await
        .unwrap();
    rig.assert_results(&[
        "did a",
        "did b",
        "!Not run: the call was denied. Too dear.",
        "did d",
    ]);
    let ran = ["start a", "end a", "start b", "end b", "start d", "end d"];
    assert_eq!(rig.journal.entries(), ran);
}

#[tokio::test]
async fn only_an_approval_lifts_a_pause_and_order_holds() {
    let rig = rig![calls(&[("edit", "a"), ("edit", "b")])];
    let (mut chat, ids) = paused(&rig).await;
    assert_stops!(rig.agent.resume(&mut chat).await, RunErrorKind::Paused(2));
    chat.approve(&ids[1]).unwrap();
    assert_stops!(rig.agent.resume(&mut chat).await, RunErrorKind::Paused(1));
    assert!(rig.journal.entries().is_empty());
    chat.approve(&ids[0]).unwrap();
    rig.assert_resumes(&chat).await;
    assert_eq!(
        rig.journal.entries(),
        ["start a", "end a", "start b", "end b"]
    );
}

#[tokio::test]
async fn the_hook_can_still_deny_an_approved_call() {
    let rig = rig![calls(&[("post", "a")]), done()];
    let (mut chat, ids) = paused(&rig).await;
    chat.approve(&ids[0]).unwrap();
    let agent = rig
        .agent
        .clone()
        .hook(|call| async move { Decision::deny(call.is_approved()) });
    agent.resume(&mut chat).await.unwrap();
    assert_eq!(rig.results(), ["!Not run: the call was denied. true"]);
}

#[tokio::test]
async fn a_new_prompt_declines_what_waits() {
    let rig = rig![calls(&[("post", "a"), ("read", "b")])];
    let (chat, _) = paused(&rig).await;
    rig.assert_goes_on(&chat).await;
    rig.assert_results(&["!Not run", "!Not run"]);
    assert!(rig.journal.entries().is_empty());
}

#[tokio::test]
async fn a_step_runs_held_calls_and_then_its_turn() {
    let rig = rig![calls(&[("post", "a"), ("read", "b")]), done()];
    let (mut chat, ids) = paused(&rig).await;
    chat.deny(&ids[0], "No.").unwrap();
    assert!(!chat.is_finished());
    let reply = asking_first(&rig).resume(&mut chat).step().await.unwrap();
    assert_eq!(reply.unwrap().text(), "Done.");
    rig.assert_results(&["!Not run", "did b"]);
}

#[tokio::test]
async fn steps_with_a_reload_between_them_do_what_one_run_does() {
    let rig = rig![calls(&[("post", "a")]), calls(&[("post", "b")]), done()];
    let mut chat = Conversation::new();
    let mut reply = rig.agent.send(&mut chat, "Go.").step().await.unwrap();
    for turns in 1..3 {
        assert!(reply.is_none() && !chat.is_finished());
        assert_eq!(
            (rig.model.requests().len(), rig.journal.entries().len()),
            (turns, 2 * turns)
        );
        chat = reloaded(&chat);
        reply = rig.agent.resume(&mut chat).step().await.unwrap();
    }
    assert_eq!(reply.unwrap().text(), "Done.");
    assert_eq!((chat.is_finished(), chat.messages().len()), (true, 6));
}
