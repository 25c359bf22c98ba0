//! One prompt, from sending it to its answer.

use std::collections::HashSet;

use agent_core::api::ApiError;
use agent_core::{Agent, Conversation, Event, EventStream, RunError, RunErrorKind};
use anyhow::Result;
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedReceiver;

use super::approval::{Question, Subject};
use super::keyboard::{Keyboard, Line};
use super::screen::Screen;
use super::session::Session;
use crate::Status;
use crate::output::{self, YELLOW};
use crate::signals::{Signals, Stop};

pub struct Chat {
    pub agent: Agent,
    pub max_turns: u32,
    pub session: Session,
    pub screen: Screen,
    pub keyboard: Keyboard,
    pub signals: Signals,
    pub questions: UnboundedReceiver<Question>,
    /// The tools that the user wants no more questions about.
    pub always_allowed: HashSet<String>,
    /// What ended the latest exchange early.
    pub stop: Option<Stop>,
}

impl Chat {
    /// An `Err` ends the chat: the session or the answer can no longer be written.
    pub async fn exchange(
        &mut self,
        conversation: &mut Conversation,
        prompt: String,
    ) -> Result<Status> {
        // One turn a run, so that the session is saved between turns, when no tool is running.
        let agent = self.agent.clone().max_turns(1);
        let mut prompt = Some(prompt);
        self.stop = None;
        for _ in 0..self.max_turns {
            let cancel = Notify::new();
            let run = match prompt.take() {
                Some(prompt) => agent.send(conversation, prompt),
                None => agent.resume(conversation),
            };
            let watched = self
                .watch(run.cancel_on(cancel.notified()).stream(), &cancel)
                .await;
            if matches!(&watched, Ok(Some(error)) if would_fail_again(error)) {
                conversation.retract();
            }
            self.session.save(conversation)?;
            self.screen.end_line()?;
            match watched? {
                None => return Ok(Status::Done),
                Some(_) if self.stop.is_some() => {
                    output::note(YELLOW, "Stopped.");
                    return Ok(Status::Failed);
                }
                Some(error) if matches!(error.kind(), RunErrorKind::TurnLimit) => {}
                Some(error) => return Ok(output::status_of(Err(error))),
            }
        }
        Ok(output::status_of(Err(format_args!(
            "the run reached its turn limit of {}; raise --max-turns",
            self.max_turns
        ))))
    }

    /// Shows a turn and puts its questions. Gives the error that ended it, if it has no answer.
    async fn watch(
        &mut self,
        mut events: EventStream<'_>,
        cancel: &Notify,
    ) -> Result<Option<RunError>> {
        let mut arrived = Vec::new();
        loop {
            tokio::select! {
                biased;
                stop = self.signals.next() => self.stop = self.stop.max(Some(stop)),
                event = events.next() => match event {
                    Some(event) => arrived.push(event),
                    None => return Ok(None),
                },
                Some(question) = self.questions.recv(), if self.stop.is_none() => {
                    let is_allowed = self.ask(&question, &mut events, &mut arrived).await?;
                    question.answer(is_allowed);
                }
            }
            if self.stop.is_some() {
                cancel.notify_one();
            }
            for event in arrived.drain(..) {
                match event {
                    Ok(event) => self.screen.show(event)?,
                    Err(error) => {
                        self.screen.count(error.usage());
                        return Ok(Some(error));
                    }
                }
            }
        }
    }

    /// The run goes on meanwhile, so that its connection does not time out, but is shown afterwards.
    async fn ask(
        &mut self,
        question: &Question,
        events: &mut EventStream<'_>,
        arrived: &mut Vec<Result<Event, RunError>>,
    ) -> Result<bool> {
        let tool = match &question.subject {
            Subject::Call(call) => Some(call.name()),
            Subject::Host(_) => None,
        };
        if question.is_withdrawn() {
            return Ok(false);
        }
        if tool.is_some_and(|name| self.always_allowed.contains(name)) {
            return Ok(true);
        }
        self.screen.end_line()?;
        if !self.keyboard.is_terminal() {
            output::note(YELLOW, question.subject.why_denied());
            return Ok(false);
        }
        output::note(YELLOW, question.subject.details());
        let answer = self.keyboard.ask(question.subject.wording());
        tokio::pin!(answer);
        let line = loop {
            tokio::select! {
                line = &mut answer => break line?,
                Some(event) = events.next() => arrived.push(event),
                stop = self.signals.next() => {
                    self.stop = Some(stop);
                    return Ok(false);
                }
            }
        };
        Ok(match line {
            Line::Text(text) => match (text.trim().to_lowercase().as_str(), tool) {
                ("y" | "yes", _) => true,
                ("a" | "always", Some(name)) => {
                    self.always_allowed.insert(name.into());
                    true
                }
                _ => false,
            },
            Line::End => false,
            Line::Interrupted => {
                self.stop = Some(Stop::Interrupt);
                false
            }
        })
    }
}

/// Whether what was sent is at fault. Left in the conversation, it would fail every later prompt.
fn would_fail_again(error: &RunError) -> bool {
    match error.kind() {
        RunErrorKind::Refusal(_) | RunErrorKind::ContextWindow(_) => true,
        RunErrorKind::Api(ApiError::Rejected(rejection)) => matches!(rejection.status, 400 | 413),
        _ => false,
    }
}
