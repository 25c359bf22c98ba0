//! A caller who runs an agent in every way, and cancels, saves, reloads and redeploys at random.

use crate::{
    ledger::{Ledger, call_number},
    model::CALM,
    tools,
};
use agent_core::{
    Agent, Client, Conversation, Event, Run, RunError, RunErrorKind, Thinking, ToolChoice, ToolSet,
};
use fastrand::Rng;
use std::{collections::BTreeMap, future::poll_fn, task::Poll, time::Duration};

struct Caller<'a> {
    ledger: &'a Ledger,
    random: Rng,
    tools: ToolSet,
    chat: Conversation,
}

pub async fn play(ledger: &Ledger, url: &str) {
    let mut caller = Caller {
        ledger,
        random: ledger.random("caller", 0),
        tools: tools::all(ledger),
        chat: Conversation::new(),
    };
    let agent_on = |client: agent_core::api::ClientBuilder| {
        let client = client.api_key("simulated").base_url(url).build().unwrap();
        Agent::new(client)
            .model(ledger.seed.to_string())
            .tools(tools::all(ledger))
            .compact_at(50_000)
    };
    let hasty = Client::builder().idle_timeout(Duration::from_millis(200));
    let mut agent = agent_on(hasty.max_retries(caller.random.u32(..3)));
    if caller.random.bool() {
        // With this setting the model rejects a forced choice.
        agent = agent.thinking(Thinking::Budget(1024));
    }
    if caller.random.bool() {
        let ledger = ledger.clone();
        agent = agent.hook(move |call| tools::decide(ledger.clone(), call));
    }
    let mut system = String::new();
    for round in 0..caller.random.u8(1..4) {
        if caller.random.u8(..6) == 0 {
            system = format!("Deploy {round}.");
            agent = agent.system(&system);
        }
        caller.run(&agent, round).await;
        caller.between_runs();
    }

    let calm = agent_on(Client::builder()).system(system).max_tokens(CALM);
    ledger.lock().waiting_for = "the last run";
    let outcome = calm.send(&mut caller.chat, "Last.").await;
    let mut record = ledger.lock();
    let went_on = outcome.as_ref().is_ok_and(|reply| reply.text() == "Calm.");
    record.require(went_on, || {
        format!("the conversation cannot go on: {outcome:?}")
    });
    record.prompts.push("Last.".into());
    record.audit(&caller.chat);
}

impl Caller<'_> {
    async fn run(&mut self, agent: &Agent, round: u8) {
        let (random, ledger) = (&mut self.random, self.ledger);
        let agent = agent
            .clone()
            .max_turns(random.u32(1..5))
            .concurrency(random.usize(1..4));
        let agent = match random.u8(..12) {
            0 => agent.time_budget(Duration::from_millis(random.u64(..20))),
            1 => agent.token_budget(random.u64(..400)),
            _ => agent,
        };
        let used_before = self.chat.usage().total_tokens();
        let run = if self.chat.is_finished() || random.u8(..3) == 0 {
            let prompt = format!("Prompt {round}.");
            ledger.lock().prompts.push(prompt.clone());
            agent.send(&mut self.chat, prompt)
        } else {
            agent.resume(&mut self.chat)
        };
        let run = match random.u8(..16) {
            0 => run.tool_choice(ToolChoice::Any),
            1 => run.tool_choice(ToolChoice::tool("post")),
            2 => run.instruct("Be brief."),
            3 => run.switch_tools(self.tools.only(["read", "edit"]).unwrap()),
            4..=7 => run.cancel_on(polls(random.u8(..16))),
            _ => run,
        };

        ledger.lock().waiting_for = "a run";
        let outcome = drive(run, random).await;
        if outcome.is_none() {
            while ledger.lock().running > 0 {
                ledger.wait_for("the tools of a dropped run to stop").await;
            }
        }
        let mut record = ledger.lock();
        let running = record.running;
        record.require(running == 0, || {
            format!("{running} tools outlived their run")
        });
        match outcome {
            None => record.count("dropped"),
            Some(Ok(())) => record.count("answer"),
            Some(Err(error)) => {
                let shown = format!("{error:?}");
                record.count(label(&error, &shown));
                let is_valid = !matches!(error.kind(), RunErrorKind::Setup(_))
                    && !shown.contains("scripted model");
                record.require(is_valid, || shown.clone());
                let used = self.chat.usage().total_tokens() - used_before;
                record.require(used == error.usage().total_tokens(), || {
                    format!("{shown} has lost usage")
                });
            }
        }
    }

    fn between_runs(&mut self) {
        let mut record = self.ledger.lock();
        if self.random.bool() {
            record.count("reload");
            let saved = serde_json::to_string(&self.chat).unwrap();
            match serde_json::from_str(&saved) {
                Ok(loaded) => self.chat = loaded,
                Err(error) => record.faults.push(error.to_string()),
            }
            let is_same = serde_json::to_string(&self.chat).unwrap() == saved;
            record.require(is_same, || "a reload changed the conversation".into());
        }
        for call in Vec::from_iter(self.chat.paused_calls()) {
            match self.random.u8(..4) {
                0 => {}
                1 => self.chat.deny(call.id(), "no").unwrap(),
                _ => {
                    record.calls[call_number(call.id())].is_barred = false;
                    self.chat.approve(call.id()).unwrap();
                }
            }
        }
        if self.random.u8(..12) == 0 {
            self.chat.retract();
            record.has_retracted = true;
            let is_answered =
                |prompt: &String| self.chat.messages().any(|message| message.contains(prompt));
            record.prompts.retain(is_answered);
        }
    }
}

/// `None` if the run is dropped before its end.
async fn drive(run: Run<'_>, random: &mut Rng) -> Option<Result<(), RunError>> {
    Some(match random.u8(..10) {
        0 => run.step().await.map(drop),
        1 => run.extract::<u8>().await.map(drop),
        2 => run.extract::<BTreeMap<String, u8>>().await.map(drop),
        3 | 4 => tokio::select! {
            biased;
            () = polls(random.u8(..16)) => return None,
            outcome = run => outcome.map(drop),
        },
        5..=7 => {
            let mut events = run.stream();
            for _ in 0..random.u8(..40) {
                match events.next().await? {
                    Ok(Event::Done(_)) => return Some(Ok(())),
                    Err(error) => return Some(Err(error)),
                    Ok(_) if random.bool() => tokio::task::yield_now().await,
                    Ok(_) => {}
                }
            }
            return None;
        }
        _ => run.await.map(drop),
    })
}

/// Ends once its task has been woken this often, which can be at any point where a run waits.
fn polls(mut count: u8) -> impl Future<Output = ()> {
    poll_fn(move |_| match count.checked_sub(1) {
        None => Poll::Ready(()),
        Some(fewer) => {
            count = fewer;
            Poll::Pending
        }
    })
}

fn label<'a>(error: &RunError, shown: &'a str) -> &'a str {
    match error.kind() {
        RunErrorKind::Api(_) => "api",
        _ => shown.split(['(', ':']).nth(1).unwrap_or_default(),
    }
}
