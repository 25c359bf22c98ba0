//! Running the calls of a reply: order, failures, retries and results.

use crate::support::*;

#[tokio::test]
async fn results_keep_the_models_order_whichever_ends_first() {
    let reply = Reply::call("post", json!({"key": "a", "after": "end c"}))
        .and_call("fail", json!({}))
        .and_call("post", json!({"key": "c"}));
    let rig = rig![reply, done()];
    let journal = rig.journal.clone();
    let fail = plain_tool("fail", move || {
        let journal = journal.clone();
        async move {
            journal.wait_for("start a").await;
            Err::<(), _>("b broke".into())
        }
    });
    let (agent, mut chat) = (rig.agent_with(fail), Conversation::new());
    assert!(agent.send(&mut chat, "Go.").step().await.unwrap().is_none());
    agent.send(&mut chat, "A note.").await.unwrap();

    assert_eq!(
        rig.journal.entries(),
        ["start a", "start c", "end c", "end a"]
    );
    assert_eq!(rig.results(), ["did a", "!b broke", "did c"]);
    assert_eq!(
        last_kinds(&rig.last()),
        ["tool_result", "tool_result", "tool_result", "text"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_exclusive_call_runs_alone_and_in_order() {
    let reply = calls(&[("read", "w"), ("edit", "x"), ("edit", "y"), ("read", "z")]);
    let rig = rig![reply, done()];
    rig.agent.run("Go.").await.unwrap();
    let in_turn = ["w", "x", "y", "z"].map(|key| [format!("start {key}"), format!("end {key}")]);
    assert_eq!(rig.journal.entries(), in_turn.concat());
}

#[tokio::test]
async fn exclusivity_does_not_reach_across_copies_of_a_conversation() {
    let waits = Reply::call("edit", json!({"key": "a", "after": "end b"}));
    let rig = rig![waits, calls(&[("edit", "b")]), done(), done()];
    let mut first = Conversation::new();
    let mut second = first.clone();
    let (one, other) = tokio::join!(rig.agent.send(&mut first, "A.").into_future(), async {
        rig.journal.wait_for("start a").await;
        rig.agent.send(&mut second, "B.").await
    });
    assert!(one.is_ok() && other.is_ok());
    assert_eq!(
        rig.journal.entries(),
        ["start a", "start b", "end b", "end a"]
    );
}

#[tokio::test]
async fn calls_overlap_up_to_the_bound() {
    for (bound, expected) in [(None, 16), (Some(3), 3)] {
        let rig = rig![calls(&[("post", "k"); 40]), done()];
        let agent = bound
            .into_iter()
            .fold(rig.agent.clone(), Agent::concurrency);
        agent.run("Go.").await.unwrap();
        let running = rig.journal.entries().into_iter().scan(0, |running, entry| {
            *running += if entry == "start k" { 1 } else { -1 };
            Some(*running)
        });
        assert_eq!(running.max(), Some(expected));
        assert_eq!(rig.results().len(), 40);
    }
}

#[tokio::test]
async fn a_failed_request_does_not_repeat_the_call_before_it() {
    let broken = Step::error(500, "Oops").header("retry-after-ms", "1");
    let rig = rig![calls(&[("post", "mail")]), broken, done()];
    rig.agent.run("Go.").await.unwrap();
    assert_eq!(rig.journal.entries(), ["start mail", "end mail"]);
    assert_eq!(rig.request(1).raw(), rig.request(2).raw());
}

#[tokio::test]
async fn only_a_transient_error_is_retried_and_with_growing_waits() {
    let rig = rig![
        Reply::call("busy", json!({})).and_call("mail", json!({})),
        done()
    ];
    let failing = |name: &'static str, error: fn() -> ToolError| {
        let journal = rig.journal.clone();
        plain_tool(name, move || {
            journal.add(name);
            async move { Err::<(), _>(error()) }
        })
    };
    let agent = rig.agent_with(tool_set![
        ..failing("busy", || ToolError::new("later").transient()),
        ..failing("mail", || ToolError::new("dropped")),
    ]);
    let (events, _) = drain(agent.run("Go.").stream()).await;

    assert_eq!(rig.journal.entries(), ["busy", "mail", "busy", "busy"]);
    assert_eq!(rig.results(), ["!later", "!dropped"]);
    let waits = events.iter().filter_map(|event| match event {
        Event::Retry {
            call: Some(_),
            attempt,
            wait,
            ..
        } => Some((*attempt, wait.as_millis())),
        _ => None,
    });
    let waits: Vec<_> = waits.collect();
    assert!(
        matches!(waits[..], [(1, 187..=250), (2, 375..=500)]),
        "{waits:?}"
    );
}

/// Index an empty list.
#[tool]
fn crash() -> u8 {
    Vec::new()[0]
}

/// Never return.
#[tool(timeout = "20ms")]
async fn hang() {
    std::future::pending().await
}

#[tokio::test]
async fn a_panic_a_hang_an_unknown_tool_and_bad_arguments_become_errors() {
    let reply = ["crash", "hang", "raed", "read"]
        .into_iter()
        .fold(Reply::new(), |reply, name| reply.and_call(name, json!({})));
    let rig = rig![reply, calls(&[("edit", "later")]), done()];
    let (agent, mut chat) = (rig.agent_with(tool_set![crash, hang]), Conversation::new());
    agent.send(&mut chat, "Go.").step().await.unwrap();
    agent.resume(&mut chat).step().await.unwrap();
    rig.assert_results(&[
        "!The tool panicked",
        "!The tool timed out",
        "!There is no tool named `raed`",
        "!Invalid arguments",
    ]);
    agent.resume(&mut chat).await.unwrap();
    assert_eq!(rig.results(), ["did later"]);
}

#[tokio::test]
async fn blank_results_get_a_placeholder_and_text_goes_as_it_is() {
    let reply = ["blank", "mute", "lines"]
        .into_iter()
        .fold(Reply::new(), |reply, name| reply.and_call(name, json!({})));
    let rig = rig![reply, done()];
    let agent = rig.agent_with(tool_set![
        ..plain_tool("blank", || async { Ok("") }),
        ..plain_tool("mute", || async { Err::<(), _>("".into()) }),
        ..plain_tool("lines", || async { Ok("one\n\"two\"") }),
    ]);
    agent.run("Go.").await.unwrap();
    let expected = [
        "(no output)",
        "!The tool failed and gave no reason.",
        "one\n\"two\"",
    ];
    assert_eq!(rig.results(), expected);
}

#[tokio::test]
async fn a_huge_result_or_error_is_cut_on_a_character() {
    let rig = rig![
        Reply::call("big", json!({})).and_call("loud", json!({})),
        done()
    ];
    let tools = tool_set![
        ..plain_tool("big", || async { Ok("é".repeat(1_500_000)) }),
        ..plain_tool("loud", || async {
            Err::<(), _>("é".repeat(1_500_000).into())
        }),
    ];
    rig.agent_with(tools.max_result_bytes(7))
        .run("Go.")
        .await
        .unwrap();
    rig.assert_results(&["ééé\n[Cut: 2999994 more", "!ééé\n[Cut: 2999994 more"]);
}

struct User(u32);

/// Say who is asking.
#[tool(read_only)]
async fn whoami(#[context] user: &User) -> u32 {
    user.0
}

#[tokio::test(flavor = "multi_thread")]
async fn runs_can_be_spawned_and_each_has_its_own_context() {
    let model = ScriptedModel::answering(|request| match &request.tool_results()[..] {
        [] => Reply::call("whoami", json!({})),
        [result, ..] => Reply::text(&result.text),
    });
    let rig = Rig::new(model.await.unwrap());
    let agent = rig.agent_with(tool_set![whoami]);
    let spawn = |id| tokio::spawn(agent.run("Who?").context(User(id)).into_future());
    for (id, run) in Vec::from_iter((0..20).map(spawn)).into_iter().enumerate() {
        assert_eq!(run.await.unwrap().unwrap().text(), id.to_string());
    }
}

#[tokio::test]
async fn every_way_to_run_is_send() {
    fn send(_: impl Send) {}
    fn shared(_: impl Send + Sync + 'static) {}
    let rig = rig![];
    let (agent, mut chat) = (&rig.agent, Conversation::new());
    send(agent.send(&mut chat, "Go.").extract::<u8>());
    send(agent.send(&mut chat, "Go.").step());
    send(agent.send(&mut chat, "Go.").stream().next());
    send(agent.count_tokens("Go."));
    shared(agent.run(" ").await);
    shared((chat, agent.clone()));
    assert!(rig.model.requests().is_empty());
}

#[tokio::test]
async fn a_fault_of_setup_sends_nothing_and_leaves_the_conversation_alone() {
    let rig = rig![];
    let (agent, mut chat) = (&rig.agent, Conversation::new());
    let outcomes = [
        (
            rig.agent_with(tool_set![whoami])
                .send(&mut chat, "Go.")
                .await,
            "User",
        ),
        (agent.send(&mut chat, " \n").await, "empty"),
        (agent.resume(&mut chat).await, "nothing to resume"),
        (
            agent.resume(&mut chat).tool_choice(ToolChoice::Any).await,
            "nothing to resume",
        ),
        (
            agent
                .send(&mut chat, "Go.")
                .tool_choice(ToolChoice::tool("nope"))
                .await,
            "nope",
        ),
        (
            agent
                .clone()
                .field("messages", 1)
                .send(&mut chat, "Go.")
                .await,
            "messages",
        ),
    ];
    for (outcome, words) in outcomes {
        let error = assert_stops!(outcome, RunErrorKind::Setup(_));
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_eq!(json!(chat), json!(Conversation::new()));
    assert!(rig.model.requests().is_empty());
}
