//! The one loop behind every way to run an agent.

mod resend;
mod turn;

use super::{
    BoxFuture, Reply, Run, RunError, RunErrorKind, ToolChoice, answer,
    batch::{Batch, Runner},
    conversation::{Definition, prompt_blocks},
    events::Sink,
    outcome::{Finished, Stopped},
    request::definitions,
    trace,
};
use crate::{Usage, api::Message};
use std::{future::poll_fn, pin::pin, sync::Arc, task::Poll};
use tracing::{Instrument, Span};

/// How often the model is reminded of a forced choice, or asked to correct an answer.
const MAX_REMINDERS: u32 = 2;

pub(super) struct Drive<'a> {
    run: Run<'a>,
    batch: Batch,
    /// The definitions of the run's tools, if they are not the agent's.
    offered: Option<Arc<[Definition]>>,
    /// The loop's own words for the next request. They are kept only if it gets a reply.
    note: Option<String>,
    reminders: u32,
    turns: u32,
    usage: Usage,
    /// The usage so far of the reply that is streaming.
    in_flight: Usage,
}

impl<'a> Drive<'a> {
    /// The prompt joins the conversation at once, so it is there even if the future is dropped
    /// before its first poll, as `select!` can do.
    pub fn start(run: Run<'a>, sink: Sink) -> BoxFuture<'a, Result<Reply, RunError>> {
        let config = &run.agent.0;
        let runner = Runner {
            tools: run.switched_tools.as_ref().unwrap_or(&config.tools).clone(),
            context: run.context.clone(),
            gate: run.chat.gate(),
            hook: config.hook.clone(),
            unhooked: None,
            concurrency: config.concurrency,
            sink,
            span: Span::none(),
            trace_content: config.trace_content,
        };
        let mut drive = Self {
            run,
            batch: Batch::new(runner),
            offered: None,
            note: None,
            reminders: 0,
            turns: 0,
            usage: Usage::default(),
            in_flight: Usage::default(),
        };
        let prepared = drive.prepare();
        Box::pin(drive.finish(prepared))
    }

    async fn finish(mut self, prepared: Result<(), RunErrorKind>) -> Result<Reply, RunError> {
        let span = trace::run_span(&self.run.agent.0, self.run.answer.is_some());
        self.batch.runner.span = span.clone();
        let outcome = match prepared {
            Ok(()) => self.until_stopped().instrument(span.clone()).await,
            Err(kind) => Err(kind),
        };
        self.batch.stop().await;
        self.settle();

        let (usage, conversation) = (self.usage, self.run.chat.take_own());
        trace::record_usage(&span, usage);
        match outcome {
            Ok(message) => Ok(Reply(Box::new(Finished {
                text: message.text(),
                message,
                usage,
                turns: self.turns,
                conversation,
            }))),
            Err(kind) => {
                if !(self.run.is_step && matches!(kind, RunErrorKind::TurnLimit)) {
                    trace::record_error(&span, &kind);
                }
                Err(RunError(Box::new(Stopped {
                    kind,
                    usage,
                    conversation,
                })))
            }
        }
    }

    async fn until_stopped(&mut self) -> Result<Message, RunErrorKind> {
        let mut cancel = self.run.cancel.take();
        let mut deadline = self
            .run
            .agent
            .0
            .time_budget
            .map(|limit| Box::pin(tokio::time::sleep(limit)));
        let mut turns = pin!(self.take_turns());
        poll_fn(|cx| {
            if cancel
                .as_mut()
                .is_some_and(|signal| signal.as_mut().poll(cx).is_ready())
            {
                return Poll::Ready(Err(RunErrorKind::Cancelled));
            }
            if deadline
                .as_mut()
                .is_some_and(|timer| timer.as_mut().poll(cx).is_ready())
            {
                return Poll::Ready(Err(RunErrorKind::TimeBudget));
            }
            turns.as_mut().poll(cx)
        })
        .await
    }

    /// Finds every fault of set-up before the conversation is touched.
    fn prepare(&mut self) -> Result<(), RunErrorKind> {
        let (run, runner) = (&mut self.run, &mut self.batch.runner);
        let wrong = |problem: &dyn std::fmt::Display| RunErrorKind::Setup(problem.to_string());
        if let Some(answer) = run.answer.as_ref().filter(|answer| answer.format.is_none()) {
            let with_answer = |tools: &crate::ToolSet| {
                tools
                    .clone()
                    .merge(&answer.tool)
                    .map_err(|error| wrong(&error))
            };
            if run.choice == ToolChoice::None {
                return Err(wrong(
                    &"this type can be extracted only through a tool, so `ToolChoice::None` cannot hold",
                ));
            }
            runner.tools = with_answer(&runner.tools)?;
            runner.unhooked = Some(answer::TOOL);
            run.agent = run.agent.clone().tools(with_answer(&run.agent.0.tools)?);
            self.note = Some(answer::INSTRUCTION.into());
        }
        let setup = &run.agent.0.prefix()?.setup;
        if run.switched_tools.is_some() {
            let offered = definitions(&runner.tools).map_err(RunErrorKind::Setup)?;
            self.offered = Some(setup.offering(offered).map_err(RunErrorKind::Setup)?);
        }
        for tool in runner.tools.iter() {
            if let Some(missing) = tool.missing_context(&runner.context) {
                let name = tool.name();
                return Err(wrong(&format_args!(
                    "tool `{name}` needs a `{missing}`; give it with `.context(..)`"
                )));
            }
        }
        let is_callers = |tool: &crate::Tool| runner.callers_tool(tool.name()).is_some();
        match &run.choice {
            ToolChoice::Tool(name) => {
                _ = runner.tools.named(name).map_err(|error| wrong(&error))?
            }
            ToolChoice::Any if !runner.tools.iter().any(is_callers) => {
                return Err(wrong(&"`ToolChoice::Any` needs a tool"));
            }
            _ => {}
        }
        match run.prompt.take() {
            Some(prompt) => run.chat.add_prompt(prompt_blocks(&prompt)?),
            None if !run.chat.is_finished() => {}
            // An earlier run can have stopped between a wrong reply and its reminder.
            None if run.chat.messages().len() > 0 && run.choice.is_forced() => {
                self.note.get_or_insert_with(|| run.choice.instruction());
            }
            None if run.chat.messages().len() > 0 && run.answer.is_some() => {
                self.note.get_or_insert_with(|| answer::REQUEST.into());
            }
            None => return Err(wrong(&"there is nothing to resume; use `send`")),
        }
        run.instructions
            .drain(..)
            .for_each(|text| run.chat.add_instruction(&text));
        run.chat.adopt(setup);
        Ok(())
    }

    async fn take_turns(&mut self) -> Result<Message, RunErrorKind> {
        self.batch.calls = self.run.chat.take_calls_to_resume();
        self.batch.is_committed = true;
        self.run_calls().await?;
        // An answer held behind a paused call was written before the approval or denial, and
        // before this run's prompt.
        if let Some(answer) = self.run.answer.as_ref().filter(|it| it.is_accepted()) {
            answer.discard();
            self.note = Some(answer::OUTDATED.into());
        }
        loop {
            self.check_budgets()?;
            let message = self.next_reply().await?;
            let missed_choice = self.enforce_choice(&message);
            let own_tool = self.batch.runner.unhooked;
            let mut calls = self.batch.calls.iter();
            let calls_answer = calls.any(|call| Some(&*call.request.name) == own_tool);
            self.run_calls().await?;

            if let Some(answer) = self.run.answer.as_ref().filter(|it| it.is_accepted()) {
                // The model wrote its answer in the belief that those calls would succeed.
                if self.run.chat.has_failed_call_beside(answer::TOOL) {
                    answer.discard();
                    let problem = RunErrorKind::InvalidAnswer("a call beside it failed".into());
                    self.remind(Some(answer::PREMATURE.into()), problem)?;
                    continue;
                }
                self.run.chat.conclude();
                if self.run.chat.is_finished() {
                    return Ok(message);
                }
                // It was given before the model had seen the prompt.
                answer.discard();
            } else if missed_choice {
                self.remind(
                    Some(self.run.choice.instruction()),
                    RunErrorKind::ToolNotCalled,
                )?;
            } else if calls_answer {
                let problem = self.run.chat.result_text_of(answer::TOOL);
                self.remind(None, RunErrorKind::InvalidAnswer(problem))?;
            } else if self.run.chat.is_finished() && self.accepts(&message).await? {
                return Ok(message);
            }
        }
    }

    fn check_budgets(&self) -> Result<(), RunErrorKind> {
        let config = &self.run.agent.0;
        // The next step would know nothing of a forced choice, so this one sees it through.
        let (most_turns, stop) = match (self.run.is_step, self.run.choice.is_forced()) {
            (false, _) => (config.max_turns, RunErrorKind::TurnLimit),
            (true, false) => (1, RunErrorKind::TurnLimit),
            (true, true) => (
                config.max_turns.max(MAX_REMINDERS + 1),
                RunErrorKind::ToolNotCalled,
            ),
        };
        if self.turns >= most_turns {
            return Err(stop);
        }
        match config.token_budget {
            Some(budget) if self.usage.total_tokens() >= budget => Err(RunErrorKind::TokenBudget),
            _ => Ok(()),
        }
    }

    async fn run_calls(&mut self) -> Result<(), RunErrorKind> {
        poll_fn(|cx| self.batch.poll(cx)).await;
        self.settle();
        match self.run.chat.paused_calls().count() {
            0 => Ok(()),
            calls => Err(RunErrorKind::Paused(calls)),
        }
    }

    /// Declines the calls that the run's choice forbids, and says whether the model ignored it.
    fn enforce_choice(&mut self, message: &Message) -> bool {
        let choice = &self.run.choice;
        let all = self.batch.calls.len();
        let (declined, reason, missed) = match choice {
            ToolChoice::Auto => return false,
            ToolChoice::None => (all, "Not run: answer without tools.".into(), false),
            _ => {
                let before = choice.calls_before_match(message, &self.batch.runner);
                let goes_on = message.stop_reason().goes_on();
                let reason = format!("Not run. {}", choice.instruction());
                // The instruction for `Any` names no tool, so it would not correct a wrong name.
                if *choice == ToolChoice::Any {
                    self.batch.refuse_unknown(before.unwrap_or(all));
                }
                if before.is_some() {
                    (self.run.choice, self.reminders) = (ToolChoice::Auto, 0);
                }
                (before.unwrap_or(all), reason, before.is_none() && !goes_on)
            }
        };
        self.batch.decline(declined, &reason);
        missed
    }

    /// Whether a final message is the answer. If not, the model will be told why.
    async fn accepts(&mut self, message: &Message) -> Result<bool, RunErrorKind> {
        let Some(answer) = &self.run.answer else {
            return Ok(true);
        };
        // Earlier text blocks can be remarks around server tools.
        let json = message.texts().rfind(|text| !text.trim().is_empty());
        let (note, problem) = match (&answer.format, json) {
            (Some(_), Some(json)) => {
                let result = answer.tool.call(answer::TOOL, json).await;
                if !result.is_error() {
                    return Ok(true);
                }
                let report = result.text();
                let problems = report
                    .split_once('\n')
                    .map_or(&*report, |(_heading, problems)| problems);
                let note = format!("{}\n{problems}", answer::MISFIT);
                (note, problems.to_owned())
            }
            (Some(_), None) => (answer::REQUEST.into(), "the reply has no text".into()),
            (None, _) => (
                answer::INSTRUCTION.into(),
                format!("the model did not call `{}`", answer::TOOL),
            ),
        };
        self.remind(Some(note), RunErrorKind::InvalidAnswer(problem))?;
        Ok(false)
    }

    fn remind(&mut self, note: Option<String>, failure: RunErrorKind) -> Result<(), RunErrorKind> {
        if self.reminders == MAX_REMINDERS {
            return Err(failure);
        }
        self.reminders += 1;
        self.note = note;
        Ok(())
    }

    /// Writes what has happened into the conversation.
    fn settle(&mut self) {
        if let Some(calls) = self.batch.take_calls() {
            self.run.chat.return_calls(calls);
        }
        let used = std::mem::take(&mut self.in_flight);
        self.usage += used;
        self.run.chat.add_usage(used);
    }
}

impl Drop for Drive<'_> {
    fn drop(&mut self) {
        self.settle();
    }
}
