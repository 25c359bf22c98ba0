//! Runs the calls of one reply: asks the hook, keeps order where it matters, and collects results.

use super::{
    BoxFuture, Decision, Event, ToolCall,
    config::Hook,
    conversation::{Call, CallState},
    events::Sink,
    hook::{Review, Verdict},
    trace,
};
use crate::{
    Context, Tool, ToolResult, ToolSet,
    tool::{Caller, Gate, Note, Progress},
};
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    task::{self, Poll, Waker},
    time::{Duration, Instant},
};
use tokio::task::{Id, JoinError, JoinSet};
use tracing::{Instrument, Span};

/// What all the calls of a run have in common.
pub(super) struct Runner {
    pub tools: ToolSet,
    pub context: Context,
    pub gate: Gate,
    pub hook: Option<Hook>,
    /// A tool of the loop's own, which the hook is not asked about.
    pub unhooked: Option<&'static str>,
    pub concurrency: usize,
    pub sink: Sink,
    pub span: Span,
    pub trace_content: bool,
}

impl Runner {
    /// The tool of this name, unless it is the loop's own.
    pub fn callers_tool(&self, name: &str) -> Option<&Tool> {
        self.tools.get(name).filter(|_| Some(name) != self.unhooked)
    }
}

type Ended = (ToolResult, Duration);
/// Where a running call keeps its note, which has to outlive its task.
type NoteSlot = Arc<Mutex<Option<Note>>>;

pub(super) struct Batch {
    pub runner: Runner,
    pub calls: Vec<Call>,
    /// Whether the calls' reply is in the history. Until then they are read-only and disposable.
    pub is_committed: bool,
    /// How many calls the hook has been through.
    decided: usize,
    deciding: Option<BoxFuture<'static, Decision>>,
    /// Set by the first pause. Later calls may depend on that one, so they wait too.
    is_holding: bool,
    ready: VecDeque<(usize, Option<Review>)>,
    tasks: JoinSet<Ended>,
    running: Vec<(Id, usize, NoteSlot)>,
    runs_alone: bool,
}

impl Batch {
    pub fn new(runner: Runner) -> Self {
        Self {
            runner,
            calls: Vec::new(),
            is_committed: false,
            decided: 0,
            deciding: None,
            is_holding: false,
            ready: VecDeque::new(),
            tasks: JoinSet::new(),
            running: Vec::new(),
            runs_alone: false,
        }
    }

    /// Ready once every call has its result or is held.
    #[inline]
    pub fn poll(&mut self, cx: &mut task::Context<'_>) -> Poll<()> {
        while self.decided < self.calls.len() || !self.ready.is_empty() || !self.running.is_empty()
        {
            let has_decided = self.decide_next(cx);
            self.start_ready(cx.waker());
            match self.tasks.poll_join_next_with_id(cx) {
                Poll::Ready(Some(ended)) => self.collect(ended),
                _ if has_decided => {}
                _ => return Poll::Pending,
            }
        }
        Poll::Ready(())
    }

    /// Stops what is running, and waits until it has stopped.
    pub async fn stop(&mut self) {
        self.tasks.abort_all();
        while let Some(ended) = self.tasks.join_next_with_id().await {
            self.collect(ended);
        }
    }

    /// Empties the batch, and gives its calls if the history is waiting for their results.
    pub fn take_calls(&mut self) -> Option<Vec<Call>> {
        self.tasks.abort_all();
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.collect(ended);
        }
        self.tasks.detach_all();
        for (_, position, note) in std::mem::take(&mut self.running) {
            let result = self.interrupted(position, &note);
            self.calls[position].answer(&result);
        }
        self.ready.clear();
        (self.decided, self.deciding, self.is_holding) = (0, None, false);
        let calls = std::mem::take(&mut self.calls);
        std::mem::take(&mut self.is_committed).then_some(calls)
    }

    /// Answers those of the first `count` calls that have not started with this error.
    pub fn decline(&mut self, count: usize, reason: &str) {
        self.ready.retain(|ready| ready.0 >= count);
        if self.decided < count {
            self.deciding = None;
        }
        for position in 0..count {
            if !self.calls[position].has_begun() {
                self.answer(position, ToolResult::error(reason));
            }
        }
    }

    /// Answers those of the first `count` calls that name no tool with the tools that there are.
    pub fn refuse_unknown(&mut self, count: usize) {
        for position in 0..count {
            let call = &self.calls[position];
            if !call.has_begun() && self.tool(position).is_none() {
                self.answer(position, self.runner.tools.unknown(&call.request.name));
            }
        }
    }

    /// Gives a call its result without running it.
    fn answer(&mut self, position: usize, result: ToolResult) {
        self.finish(position, (result, Duration::ZERO));
    }

    fn describe(&self, position: usize) -> ToolCall {
        let call = &self.calls[position];
        ToolCall {
            request: call.request.clone(),
            read_only: self.tool(position).is_some_and(Tool::is_read_only),
            approved: call.state == CallState::Approved,
            context: self.runner.context.clone(),
        }
    }

    fn tool(&self, position: usize) -> Option<&Tool> {
        self.runner
            .tools
            .get(self.calls[position].request.name.as_str())
    }

    fn decide_next(&mut self, cx: &mut task::Context<'_>) -> bool {
        let position = self.decided;
        let Some(call) = self.calls.get(position) else {
            return false;
        };
        if call.has_begun() {
            self.decided += 1;
            return true;
        }
        let is_hooked = self.runner.callers_tool(&call.request.name).is_some();
        let verdict = match self.runner.hook.as_ref().filter(|_| is_hooked) {
            // Only `approve` lifts a pause, whatever the hook of this process would say.
            _ if call.state == CallState::Paused => Verdict::Pause,
            None => Verdict::Run(None),
            Some(hook) => {
                let mut deciding = self
                    .deciding
                    .take()
                    .unwrap_or_else(|| hook(self.describe(position)));
                match deciding.as_mut().poll(cx) {
                    Poll::Ready(decision) => decision.0,
                    Poll::Pending => {
                        self.deciding = Some(deciding);
                        return false;
                    }
                }
            }
        };
        self.decided += 1;
        self.apply(position, verdict);
        true
    }

    fn apply(&mut self, position: usize, verdict: Verdict) {
        let state = &mut self.calls[position].state;
        let review = match verdict {
            Verdict::Answer(outcome) => {
                return self.answer(position, ToolResult::of(outcome, self.tool(position)));
            }
            Verdict::Pause if *state != CallState::Approved => {
                (*state, self.is_holding) = (CallState::Paused, true);
                return;
            }
            Verdict::Pause => None,
            Verdict::Run(review) => review,
        };
        if !self.is_holding {
            self.ready.push_back((position, review));
        } else if *state == CallState::Waiting {
            *state = CallState::Held;
        }
    }

    fn start_ready(&mut self, waker: &Waker) {
        while let Some(&(position, _)) = self.ready.front() {
            let is_exclusive = self.tool(position).is_some_and(Tool::is_exclusive);
            let must_wait =
                is_exclusive || self.runs_alone || self.running.len() >= self.runner.concurrency;
            if must_wait && !self.running.is_empty() {
                return;
            }
            self.runs_alone = is_exclusive;
            let review = self.ready.pop_front().and_then(|ready| ready.1);
            self.start(position, review, waker);
        }
    }

    fn start(&mut self, position: usize, review: Option<Review>, waker: &Waker) {
        let call = self.describe(position);
        let Runner {
            tools,
            gate,
            sink,
            span,
            trace_content,
            ..
        } = &self.runner;
        sink.push(|| Event::CallStart(call.clone()));
        let description = self.tool(position).map_or("", Tool::description);
        let span = trace::call_span(span, &call, description, *trace_content);
        let (tools, gate, sink, trace_content) =
            (tools.clone(), gate.clone(), sink.clone(), *trace_content);
        let waker = waker.clone();
        let note = NoteSlot::default();
        // A review may hold parts of a result back, and would not get to see a note.
        let kept = review.is_none().then(|| note.clone());
        let run = async move {
            let began = Instant::now();
            let observer = |progress: Progress<'_>| {
                if let (Progress::Noted(note), Some(kept)) = (&progress, &kept)
                    && let Ok(mut kept) = kept.lock()
                {
                    *kept = Some(Note::clone(note));
                }
                if let Progress::Retrying {
                    attempt,
                    wait,
                    error,
                } = progress
                {
                    let call = Some(Box::new(call.clone()));
                    sink.push(|| Event::Retry {
                        call,
                        attempt,
                        wait,
                        error: error.into(),
                    });
                    waker.wake_by_ref();
                }
            };
            let caller = Caller {
                context: call.context(),
                gate: Some(&gate),
                observer: Some(&observer),
            };
            let name = call.name();
            let mut result = tools.call_as(name, call.input(), caller).await;
            if let Some(review) = review {
                result = ToolResult::reviewed(review(result), tools.get(name));
            }
            trace::record_result(&Span::current(), &result, trace_content);
            (result, began.elapsed())
        };
        let id = self.tasks.spawn(run.instrument(span)).id();
        self.running.push((id, position, note));
        self.calls[position].state = CallState::Running;
    }

    fn collect(&mut self, ended: Result<(Id, Ended), JoinError>) {
        let id = ended.as_ref().map_or_else(JoinError::id, |ended| ended.0);
        let Some(slot) = self.running.iter().position(|running| running.0 == id) else {
            return;
        };
        let (_, position, note) = self.running.swap_remove(slot);
        match ended {
            Ok((_, ended)) => self.finish(position, ended),
            Err(error) if error.is_panic() => {
                self.answer(
                    position,
                    ToolResult::error("The call ran, but its result was lost to a panic."),
                );
            }
            Err(_) => self.answer(position, self.interrupted(position, &note)),
        }
    }

    fn interrupted(&self, position: usize, note: &NoteSlot) -> ToolResult {
        let note = note.lock().ok().and_then(|mut note| note.take());
        let message = Note::after(note.as_ref(), &Call::interrupted().text());
        ToolResult::of(Err(message.into()), self.tool(position))
    }

    fn finish(&mut self, position: usize, (result, duration): Ended) {
        let call = self
            .runner
            .sink
            .has_reader()
            .then(|| self.describe(position));
        self.calls[position].answer(&result);
        if let Some(call) = call {
            let result = Box::new(result);
            self.runner.sink.push(|| Event::CallEnd {
                call,
                result,
                duration,
            });
        }
    }
}
