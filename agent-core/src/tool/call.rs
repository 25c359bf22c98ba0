//! Runs one call: its time limit, panics, retries and the size of its result.

use super::{
    Context, Tool, ToolError, ToolResult,
    gate::{Gate, Pass},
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
    task::Poll,
    time::Duration,
};

const TRANSIENT_RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);

pub type Outcome = Result<Content, ToolError>;

/// A call whose arguments have been accepted, and which has not yet run.
pub enum Work {
    Future(Pin<Box<dyn Future<Output = Outcome> + Send>>),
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
    Retrying {
        attempt: u32,
        wait: Duration,
        error: &'a str,
    },
}

impl Caller<'_> {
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

impl Tool {
    pub(super) async fn call(&self, input: &str, caller: Caller<'_>) -> ToolResult {
        let pass = match caller.gate {
            None => None,
            Some(gate) => match Box::pin(self.wait_at(gate)).await {
                Some(pass) => Some(pass),
                None => return ToolResult::error("Not run: an earlier call is still running."),
            },
        };
        let mut retries = 0;
        let message = loop {
            let error = match self.attempt(input, &caller, pass.as_ref()).await {
                Ok(content) => return ToolResult::success(content, self.max_result_bytes),
                Err(Failure::Final(message)) => break message,
                Err(Failure::Reported(error)) => error,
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
                break format!("{error} (try again in {} s)", wait.as_secs());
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
        };
        ToolResult::failure(message, self.max_result_bytes)
    }

    async fn wait_at(&self, gate: &Gate) -> Option<Pass> {
        within(self.time_limit(), pin!(gate.enter(self.exclusive))).await
    }

    async fn attempt(
        &self,
        input: &str,
        caller: &Caller<'_>,
        pass: Option<&Pass>,
    ) -> Result<Content, Failure> {
        // A parameter's own `Deserialize` can panic too.
        let work = catch_unwind(AssertUnwindSafe(|| self.prepare(input, caller.context)));
        let work = work.map_err(panicked)?.map_err(Failure::Final)?;
        caller.observe(Progress::Running);
        let limit = self.time_limit();
        let mut future = match work {
            Work::Future(future) => future,
            Work::Thread(run) => return Box::pin(on_thread(run, limit, pass.cloned())).await,
        };
        let guarded =
            poll_fn(
                |cx| match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(cx))) {
                    Ok(poll) => poll.map_err(Failure::Reported),
                    Err(panic) => Poll::Ready(Err(panicked(panic))),
                },
            );
        within(limit, pin!(guarded)).await.unwrap_or_else(|| {
            let effects = match self.read_only {
                true => "",
                false => " What it had done by then is unknown.",
            };
            Err(Failure::Reported(ToolError::new(format_args!(
                "The tool timed out after {limit:?} and was stopped.{effects}"
            ))))
        })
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
