//! Time limits, retries, panics and cancelling.

use crate::support::*;
use agent_core::{ToolError, tool, tool_set};
use std::{
    future::pending,
    pin::pin,
    sync::{
        Arc, Barrier,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
    task::{Context, Poll, Wake, Waker},
    time::Duration,
};
use tokio::time::{Instant, timeout};

/// Fails with `error` until it has been called `failures` times.
struct Script {
    calls: AtomicU32,
    failures: u32,
    error: ToolError,
}

impl Script {
    fn new(failures: u32, error: ToolError) -> Arc<Self> {
        let calls = AtomicU32::new(0);
        Arc::new(Self {
            calls,
            failures,
            error,
        })
    }

    fn run(&self) -> Result<&'static str, ToolError> {
        match self.calls.fetch_add(1, SeqCst) < self.failures {
            true => Err(self.error.clone()),
            false => Ok("done"),
        }
    }

    fn calls(&self) -> u32 {
        self.calls.load(SeqCst)
    }
}

/// Send.
#[tool]
async fn send(#[state] script: &Script) -> Result<&'static str, ToolError> {
    script.run()
}

/// Wait.
#[tool]
async fn forever() {
    pending().await
}

#[tokio::test(start_paused = true)]
async fn only_a_transient_failure_is_retried() {
    let plain = ToolError::new("busy");
    for (failures, failure, calls, outcome) in [
        (1, plain.clone(), 1, Err("busy".into())),
        (2, plain.clone().transient(), 3, Ok("done".into())),
        (3, plain.clone().transient(), 3, Err("busy".into())),
    ] {
        let script = Script::new(failures, failure);
        assert_eq!(call(&tool_set![send(script.clone())], "{}").await, outcome);
        assert_eq!(script.calls(), calls);
    }
}

#[tokio::test(start_paused = true)]
async fn a_requested_wait_is_kept_or_reported() {
    let after = |seconds| ToolError::new("busy").retry_after(Duration::from_secs(seconds));
    let start = Instant::now();
    assert_eq!(
        ok(&tool_set![send(Script::new(1, after(7)))], "{}").await,
        "done"
    );
    assert_eq!(start.elapsed().as_secs(), 7);
    let tools = tool_set![send(Script::new(1, after(3600)))];
    assert_eq!(error(&tools, "{}").await, "busy (try again in 3600 s)");
}

#[tokio::test(start_paused = true)]
async fn declared_retries_cover_any_failure_but_bad_arguments() {
    /// Fetch.
    #[tool(retries = 4)]
    async fn fetch(#[state] script: &Script, mut pages: Vec<u8>) -> Result<usize, ToolError> {
        pages.push(0);
        tokio::task::yield_now().await;
        script.run().map(|_| pages.len())
    }
    /// Pay.
    #[tool(retries = 0)]
    async fn pay(#[state] script: &Script) -> Result<&'static str, ToolError> {
        script.run()
    }
    let script = Script::new(4, ToolError::new("no"));
    let (tools, start) = (tool_set![fetch(script.clone())], Instant::now());
    error(&tools, r#"{"pages":[-1]}"#).await;
    assert_eq!((script.calls(), start.elapsed()), (0, Duration::ZERO));
    assert_eq!(ok(&tools, r#"{"pages":[1]}"#).await, "2");
    assert_eq!(script.calls(), 5);

    let script = Script::new(1, ToolError::new("no").transient());
    assert_eq!(error(&tool_set![pay(script)], "{}").await, "no");
}

#[tokio::test(start_paused = true)]
async fn the_limit_is_the_tools_then_the_sets_then_a_minute() {
    /// Wait.
    #[tool(timeout = "1m 30s", read_only)]
    async fn patient() {
        pending().await
    }
    let short = Duration::from_secs(5);
    let unknown = " What it had done by then is unknown.";
    for (tools, seconds, effects) in [
        (tool_set![forever], 60, unknown),
        (tool_set![forever].timeout(short), 5, unknown),
        (tool_set![patient].timeout(short), 90, ""),
    ] {
        let start = Instant::now();
        let message = format!("The tool timed out after {seconds}s and was stopped.{effects}");
        assert_eq!(error(&tools, "{}").await, message);
        assert_eq!(start.elapsed().as_secs(), seconds);
    }
}

#[tokio::test(start_paused = true)]
async fn each_attempt_has_its_own_limit() {
    /// Stall once.
    #[tool(timeout = "10s", retries = 1)]
    async fn stall(#[state] script: &Script) {
        if script.run().is_err() {
            pending::<()>().await;
        }
        tokio::time::sleep(Duration::from_secs(9)).await;
    }
    let script = Script::new(1, ToolError::new(""));
    ok(&tool_set![stall(script.clone())], "{}").await;
    assert_eq!(script.calls(), 2);
}

#[tokio::test]
async fn a_tool_that_is_always_ready_for_more_still_times_out() {
    /// Spin.
    #[tool(timeout = "20ms")]
    async fn spin() {
        let start = Instant::now();
        while start.elapsed().as_secs() < 20 {
            tokio::task::consume_budget().await;
        }
    }
    assert_has(&error(&tool_set![spin], "{}").await, "timed out");
}

#[tokio::test]
async fn a_thread_that_times_out_is_never_retried() {
    /// Block.
    #[tool(timeout = "50ms", retries = 3)]
    fn block(#[state] release: &Barrier) {
        release.wait();
    }
    let release = Arc::new(Barrier::new(2));
    // A second attempt would meet the first at the barrier, and succeed.
    let message = error(&tool_set![block(release.clone())], "{}").await;
    assert_has(&message, "outcome unknown");
    release.wait();
}

#[tokio::test(start_paused = true)]
async fn a_panic_anywhere_is_an_error_result() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("in drop");
        }
    }
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    #[serde(from = "u8")]
    struct Touchy;
    impl From<u8> for Touchy {
        fn from(_: u8) -> Self {
            panic!("in parsing")
        }
    }
    /// Panic.
    #[tool(retries = 2)]
    async fn faulty(when: &str, #[arg(name = "touchy")] _touchy: Option<Touchy>) -> u8 {
        match when {
            "later" => tokio::task::yield_now().await,
            "dropped" => {
                let _bomb = Bomb;
                pending().await
            }
            "never" => return 1,
            _ => {}
        }
        Vec::new()[when.len()]
    }
    /// Panic.
    #[tool]
    fn blocking() {
        panic!("on a thread");
    }
    let tools = tool_set![faulty];
    for (arguments, message) in [
        (r#"{"when":"now"}"#, "index out of bounds"),
        (r#"{"when":"later"}"#, "index out of bounds"),
        (r#"{"when":"dropped"}"#, "in drop"),
        (r#"{"when":"never","touchy":1}"#, "in parsing"),
    ] {
        assert_has(
            &error(&tools, arguments).await,
            &format!("The tool panicked: {message}"),
        );
    }
    assert_eq!(ok(&tools, r#"{"when":"never"}"#).await, "1");
    assert_eq!(
        error(&tool_set![blocking], "{}").await,
        "The tool panicked: on a thread"
    );
}

#[tokio::test(start_paused = true)]
async fn a_call_starts_when_polled_and_stops_when_dropped() {
    /// Hold.
    #[tool]
    async fn hold(#[state] script: Arc<Script>) {
        _ = script.run();
        pending::<()>().await;
    }
    let script = Script::new(0, ToolError::new(""));
    let tools = tool_set![hold(script.clone())];
    drop(tools.call("hold", "{}"));
    assert_eq!(script.calls(), 0);
    assert!(
        timeout(Duration::from_secs(1), tools.call("hold", "{}"))
            .await
            .is_err()
    );
    assert_eq!((script.calls(), Arc::strong_count(&script)), (1, 2));
}

#[test]
fn threads_and_limits_work_without_tokio() {
    struct Unpark(std::thread::Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    fn block_on<F: Future>(future: F) -> F::Output {
        let waker = Waker::from(Arc::new(Unpark(std::thread::current())));
        let mut future = pin!(future);
        loop {
            match future.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(output) => return output,
                Poll::Pending => std::thread::park(),
            }
        }
    }
    /// Answer.
    #[tool]
    fn answer() -> u8 {
        42
    }
    assert_eq!(block_on(ok(&tool_set![answer], "{}")), "42");
    let hasty = tool_set![forever].timeout(Duration::from_millis(10));
    assert_has(&block_on(error(&hasty, "{}")), "timed out");
}
