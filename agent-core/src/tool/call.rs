//! Runs one call: its time limit, panics, retries and the size of its result.

use super::{
    Context, Tool, ToolError, ToolResult,
    gate::{Gate, Pass},
    note::Note,
    runtime::{self, sleep, within},
};
use crate::{
    backoff::{LONGEST_REQUESTED_WAIT, backoff},
    content::Content,
};
use std::{
    any::Any,
    future::{Future, poll_fn},
    panic::{AssertUnwindSafe, catch_unwind},
    pin::{Pin, pin},
    task::{self, Poll},
    time::Duration,
};

const TRANSIENT_RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);

pub type Outcome = Result<Content, ToolError>;

type Running = Pin<Box<dyn Future<Output = Outcome> + Send>>;

/// A call whose arguments have been accepted, and which has not yet run.
pub(super) enum Work {
    Future(Running),
    Thread(Box<dyn FnOnce() -> Outcome + Send>),
}

/// What the caller adds to a call.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub context: &'a Context,
    pub gate: Option<&'a Gate>,
    pub observer: Option<&'a (dyn Fn(Progress<'_>) + Send + Sync)>,
}

/// What a call tells its observer.
pub(crate) enum Progress<'a> {
    /// The tool's own code is about to run.
    Running,
    /// The tool has said what to report if it is interrupted.
    Noted(&'a Note),
    Retrying {
        attempt: u32,
        wait: Duration,
        error: &'a str,
    },
}

impl Caller<'_> {
    #[inline]
    fn observe(&self, progress: Progress<'_>) {
        if let Some(observer) = self.observer {
            observer(progress);
        }
    }
}

enum Failure {
    /// Another attempt would be useless or unsafe.
    Final(String),
    Reported(ToolError),
}

/// The work that is left of an attempt, or how it failed.
type Attempt = Result<Option<Work>, Failure>;

/// A call that could not be finished at once.
pub(super) type Waiting<'a> = Pin<Box<dyn Future<Output = ToolResult> + Send + 'a>>;

impl Tool {
    /// Takes a call as far as it goes without waiting, which needs no timer and no loop.
    #[inline]
    pub(super) fn call<'a>(
        &'a self,
        input: &'a str,
        caller: Caller<'a>,
        cx: &mut task::Context<'_>,
    ) -> Result<ToolResult, Waiting<'a>> {
        if let Some(gate) = caller.gate {
            return Err(Box::pin(self.call_through(gate, input, caller)));
        }
        let mut work = None;
        let mut failure = self.begin(input, &caller, &mut work).err();
        if let Some(Work::Future(future)) = &mut work {
            match poll(future, cx) {
                Poll::Ready(Ok(content)) => {
                    return Ok(ToolResult::success(content, self.max_result_bytes));
                }
                Poll::Ready(Err(error)) => failure = Some(error),
                Poll::Pending => {}
            }
        }
        let attempt = failure.map_or(Ok(work), Err);
        Err(Box::pin(self.finish(attempt, input, caller, None)))
    }

    async fn call_through(&self, gate: &Gate, input: &str, caller: Caller<'_>) -> ToolResult {
        let Some(pass) = within(self.time_limit(), pin!(gate.enter(self.exclusive))).await else {
            return ToolResult::error("Not run: an earlier call is still running.");
        };
        let attempt = self.attempt(input, &caller);
        self.finish(attempt, input, caller, Some(pass)).await
    }

    /// `work` is filled in place: handing it up through each layer costs a tenth of a call.
    #[inline]
    fn begin(
        &self,
        input: &str,
        caller: &Caller<'_>,
        work: &mut Option<Work>,
    ) -> Result<(), Failure> {
        // A parameter's own `Deserialize` can panic too.
        let prepared = catch_unwind(AssertUnwindSafe(|| {
            self.prepare(input, caller.context, work)
        }));
        prepared.map_err(panicked)?.map_err(Failure::Final)?;
        caller.observe(Progress::Running);
        Ok(())
    }

    fn attempt(&self, input: &str, caller: &Caller<'_>) -> Attempt {
        let mut work = None;
        self.begin(input, caller, &mut work).map(|()| work)
    }

    async fn finish(
        &self,
        mut attempt: Attempt,
        input: &str,
        caller: Caller<'_>,
        pass: Option<Pass>,
    ) -> ToolResult {
        let mut retries = 0;
        let message = loop {
            let outcome = match attempt {
                Ok(Some(Work::Future(future))) => self.in_time(future, &caller).await,
                Ok(Some(Work::Thread(run))) => {
                    on_thread(run, self.time_limit(), pass.clone()).await
                }
                Ok(None) => Err(Failure::Final("Not run: an argument is missing.".into())),
                Err(failure) => Err(failure),
            };
            let error = match outcome {
                Ok(content) => return ToolResult::success(content, self.max_result_bytes),
                Err(Failure::Final(message)) => break message,
                Err(Failure::Reported(error)) => *error.0,
            };
            let usual = if error.transient {
                TRANSIENT_RETRIES
            } else {
                0
            };
            let wait = error
                .wait
                .unwrap_or_else(|| backoff(FIRST_BACKOFF, retries));
            if wait > LONGEST_REQUESTED_WAIT {
                break format!("{} (try again in {} s)", error.message, wait.as_secs());
            }
            if retries >= self.retries.unwrap_or(usual) {
                break error.message;
            }
            retries += 1;
            caller.observe(Progress::Retrying {
                attempt: retries,
                wait,
                error: &error.message,
            });
            sleep(wait).await;
            attempt = self.attempt(input, &caller);
        };
        ToolResult::failure(message, self.max_result_bytes)
    }

    async fn in_time(&self, mut future: Running, caller: &Caller<'_>) -> Result<Content, Failure> {
        let limit = self.time_limit();
        let mut note = None;
        let steps = poll_fn(|cx| {
            let (step, left) = Note::left_by(|| poll(&mut future, cx));
            if let Some(left) = left {
                caller.observe(Progress::Noted(note.insert(left)));
            }
            step
        });
        if let Some(outcome) = within(limit, pin!(steps)).await {
            return outcome;
        }
        catch_unwind(AssertUnwindSafe(|| drop(future))).map_err(panicked)?;
        let effects = match self.read_only {
            true => "",
            false => " What it had done by then is unknown.",
        };
        let message = format!("The tool timed out after {limit:?} and was stopped.{effects}");
        Err(Failure::Reported(
            Note::after(note.as_ref(), &message).into(),
        ))
    }
}

#[inline]
fn poll(future: &mut Running, cx: &mut task::Context<'_>) -> Poll<Result<Content, Failure>> {
    match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(cx))) {
        Ok(poll) => poll.map_err(Failure::Reported),
        Err(panic) => Poll::Ready(Err(panicked(panic))),
    }
}

async fn on_thread(
    run: Box<dyn FnOnce() -> Outcome + Send>,
    limit: Duration,
    pass: Option<Pass>,
) -> Result<Content, Failure> {
    struct Unstarted(tokio::task::AbortHandle);
    impl Drop for Unstarted {
        // Stops the call only if it is still waiting for a thread.
        fn drop(&mut self) {
            self.0.abort();
        }
    }

    let not_run = || Failure::Final("Not run: no thread could be started.".into());
    let thread = runtime::handle().ok_or_else(not_run)?.spawn_blocking(|| {
        let _pass = pass;
        run()
    });
    let _unstarted = Unstarted(thread.abort_handle());
    match within(limit, pin!(thread)).await {
        Some(Ok(outcome)) => outcome.map_err(Failure::Reported),
        Some(Err(error)) => Err(error.try_into_panic().map_or_else(|_| not_run(), panicked)),
        None => Err(Failure::Final(format!(
            "The tool timed out after {limit:?} and may still be running: outcome unknown."
        ))),
    }
}

#[cold]
fn panicked(panic: Box<dyn Any + Send>) -> Failure {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(panic.downcast_ref::<&str>().copied());
    Failure::Final(format!(
        "The tool panicked: {}",
        message.unwrap_or("no message")
    ))
}
