//! One request and its streamed reply.

use super::{Drive, resend::Changes};
use crate::{
    Tool,
    agent::{
        Event, RunErrorKind, ToolChoice,
        conversation::{Call, Unsent},
        request::Turn,
        trace,
    },
    api::{ApiError, Block, Message, MessageStream, Outgoing, StopReason, StreamEvent},
};
use std::{
    future::poll_fn,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};
use tracing::{Instrument, Span};

/// Which blocks of a streaming reply are far enough along for their calls to start.
#[derive(Default)]
struct EarlyStart {
    stopped: Vec<bool>,
    /// The first block that has not been looked at.
    next: usize,
    is_blocked: bool,
}

impl Drive<'_> {
    /// Gets the next whole reply into the history, and its calls into the batch.
    pub(super) async fn next_reply(&mut self) -> Result<Message, RunErrorKind> {
        let mut changes = Changes::default();
        let (message, unsent) = loop {
            let config = Arc::clone(&self.run.agent.0);
            let is_forced = self.run.choice.is_forced_among(&config.prefix()?.setup);
            let forcing = is_forced.then(|| config.forcing_key());
            let forcing =
                forcing.filter(|key| !config.client.models_without_forced_choice().contains(key));
            let (request, unsent) = self.request(forcing.is_some(), changes)?;
            let span = trace::request_span(&config, &unsent.json);
            let stream = MessageStream::new(config.client.clone(), request);
            let error = match self.read(stream, &span).instrument(span.clone()).await {
                Ok(message) => break (message, unsent),
                Err(error) => error,
            };
            trace::record_error(&span, &RunErrorKind::Api(error.clone()));
            if let Some(key) = forcing.filter(|_| error.is_invalid_request_about("tool_choice")) {
                config.client.models_without_forced_choice().insert(key);
            } else if let Some(attempt) = changes.make_for(&error, &mut self.run.chat) {
                self.batch.runner.sink.push(|| Event::Retry {
                    call: None,
                    attempt,
                    wait: Duration::ZERO,
                    error: error.to_string(),
                });
            } else {
                return Err(RunErrorKind::Api(error));
            }
        };
        if changes.no_container {
            self.run.chat.forget_container();
        }
        self.turns += 1;
        let (usage, stop_reason) = (self.in_flight, message.stop_reason());
        self.batch.runner.sink.push(|| Event::Turn {
            usage,
            stop_reason: stop_reason.clone(),
        });
        match stop_reason {
            StopReason::MaxTokens => return Err(RunErrorKind::MaxTokens(message)),
            StopReason::ContextWindowExceeded => return Err(RunErrorKind::ContextWindow(message)),
            StopReason::Refusal => return Err(RunErrorKind::Refusal(message)),
            StopReason::SchemaEnforcementFailed => {
                return Err(RunErrorKind::SchemaEnforcementFailed(message));
            }
            ref other if !other.is_complete() => return Err(RunErrorKind::UnknownStop(message)),
            _ => {}
        }
        let note_was_sent = unsent.has_prompts;
        let started = self.batch.calls.len();
        let later_calls = message
            .content
            .iter()
            .filter(|block| block.kind() == "tool_use")
            .skip(started);
        self.batch.calls.extend(later_calls.filter_map(Call::of));
        let committed = self.run.chat.commit(unsent, &message, &self.batch.calls);
        committed.map_err(|problem| RunErrorKind::Api(ApiError::Malformed(problem)))?;
        self.batch.is_committed = true;
        if note_was_sent {
            self.note = None;
        }
        if stop_reason != StopReason::ToolUse && !self.batch.calls.is_empty() {
            let reason = format!("Not run: the reply stopped with `{stop_reason}`.");
            self.batch.decline(self.batch.calls.len(), &reason);
        }
        Ok(message)
    }

    fn request(
        &self,
        can_force: bool,
        changes: Changes,
    ) -> Result<(Outgoing, Unsent), RunErrorKind> {
        let (config, chat, choice) = (&self.run.agent.0, &self.run.chat, &self.run.choice);
        let prefix = config.prefix()?;
        let asked = (choice.is_forced() && !can_force).then(|| choice.instruction());
        let asked = asked.filter(|asked| Some(asked) != self.note.as_ref());
        let notes = self.note.iter().chain(&asked).map(String::as_str);
        let mut unsent = chat.unsent(notes, self.offered.as_ref(), changes.no_media);
        unsent.betas.extend(config.betas.iter().cloned());
        let has_tools = !prefix.setup.tools.is_empty() || self.offered.is_some();
        let turn = Turn {
            tool_choice: choice
                .to_json(can_force, config.parallel_calls)
                .filter(|_| has_tools),
            format: self
                .run
                .answer
                .as_ref()
                .and_then(|answer| answer.format.as_deref()),
            container: chat
                .container()
                .filter(|_| !changes.no_container && !config.fields.contains_key("container")),
        };
        let request = Outgoing {
            pieces: prefix.pieces(chat.history(), &unsent.json, &turn),
            betas: chat.betas(&unsent),
        };
        Ok((request, unsent))
    }

    async fn read(&mut self, mut stream: MessageStream, span: &Span) -> Result<Message, ApiError> {
        let sink = self.batch.runner.sink.clone();
        let mut waiting_since = (!span.is_disabled()).then(Instant::now);
        let mut early = EarlyStart::default();
        // The id and name of each block's call, for the events.
        let mut labels: Vec<Option<(Arc<str>, Arc<str>)>> = Vec::new();
        // Text in place of a forced call is no answer, so it waits until that call has begun.
        let mut withholds_text = sink.has_reader() && self.run.choice.is_forced();
        loop {
            let event = {
                let mut next = pin!(stream.next());
                poll_fn(|cx| {
                    _ = self.batch.poll(cx);
                    next.as_mut().poll(cx)
                })
                .await
            };
            match event {
                Ok(Some(StreamEvent::Text(_))) if withholds_text => {}
                Ok(Some(StreamEvent::Text(text))) => {
                    sink.deliver(|| Event::Text(text.into())).await
                }
                Ok(Some(StreamEvent::Thinking(text))) => {
                    sink.deliver(|| Event::Thinking(text.into())).await
                }
                Ok(Some(StreamEvent::ToolInput(index, json))) => {
                    if let Some(Some((id, name))) = labels.get(index).cloned() {
                        sink.deliver(|| Event::ToolInput {
                            id,
                            name,
                            json: json.into(),
                        })
                        .await;
                    }
                }
                Ok(Some(StreamEvent::BlockStart(index))) => {
                    let message = stream.message();
                    let block = &message.content[index];
                    if sink.has_reader() {
                        labels.resize(index, None);
                        labels.push(label(block));
                    }
                    self.start_early(message, &mut early);
                    if withholds_text && self.run.choice.is_met_by(block, &self.batch.runner) {
                        withholds_text = false;
                        for text in message.texts().filter(|text| !text.is_empty()) {
                            sink.deliver(|| Event::Text(text.into())).await;
                        }
                    }
                }
                Ok(Some(StreamEvent::BlockStop(index))) => {
                    early.stopped.resize(stream.message().content.len(), false);
                    early.stopped[index] = true;
                    self.start_early(stream.message(), &mut early);
                }
                Ok(Some(StreamEvent::Metadata)) => {
                    self.in_flight = stream.message().usage();
                    if let Some(since) = waiting_since.take() {
                        span.record(
                            "gen_ai.response.time_to_first_chunk",
                            since.elapsed().as_secs_f64(),
                        );
                    }
                }
                Ok(Some(StreamEvent::Retry {
                    attempt,
                    wait,
                    error,
                })) => {
                    self.settle();
                    early = EarlyStart::default();
                    span.record("http.request.resend_count", attempt);
                    sink.deliver(|| Event::Retry {
                        call: None,
                        attempt,
                        wait,
                        error: error.to_string(),
                    })
                    .await;
                }
                Ok(None) => break,
                Err(error) => return Err(error),
            }
        }
        trace::record_reply(
            span,
            stream.message(),
            stream.request_id(),
            self.batch.runner.trace_content,
        );
        stream.finish().await
    }

    /// A block that another follows was not cut short. Nothing with an effect starts here, nor
    /// anything after it, which may depend on that effect.
    fn start_early(&mut self, message: &Message, early: &mut EarlyStart) {
        early.is_blocked |= self.run.choice != ToolChoice::Auto;
        while !early.is_blocked && early.next + 1 < message.content.len() {
            let block = &message.content[early.next];
            if let Block::ToolUse { name, input, .. } = block {
                if early.stopped.get(early.next) != Some(&true) {
                    return;
                }
                let is_read_only = self
                    .batch
                    .runner
                    .tools
                    .get(name)
                    .is_some_and(Tool::is_read_only);
                early.is_blocked = !is_read_only || !input.get().starts_with('{');
                if !early.is_blocked {
                    self.batch.calls.extend(Call::of(block));
                }
            }
            early.next += 1;
        }
    }
}

fn label(block: &Block) -> Option<(Arc<str>, Arc<str>)> {
    let (id, name): (&str, &str) = match block {
        Block::ToolUse { id, name, .. } => (id, name),
        other => (other.fields().get("id")?, other.fields().get("name")?),
    };
    Some((id.into(), name.into()))
}
