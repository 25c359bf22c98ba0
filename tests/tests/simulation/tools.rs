//! Tools that dawdle, fail, panic and hang at random, and a hook that decides at random.

use crate::ledger::{Ledger, call_number, result_text};
use agent_core::{Decision, ToolCall, ToolError, ToolSet, tool, tool_set};
use std::time::Duration;

pub const NAMES: [&str; 4] = ["read", "post", "edit", "block"];

pub fn all(ledger: &Ledger) -> ToolSet {
    let state = || ledger.clone();
    tool_set![read(state()), post(state()), edit(state()), block(state())]
        .timeout(Duration::from_millis(8))
}

/// Read.
#[tool(read_only)]
async fn read(#[state] ledger: &Ledger, number: usize) -> Result<String, ToolError> {
    let _running = Running::new(ledger, false);
    behave(ledger, number, || {}).await
}

/// Post.
#[tool]
async fn post(#[state] ledger: &Ledger, number: usize) -> Result<String, ToolError> {
    let _running = Running::new(ledger, false);
    behave(ledger, number, || ledger.lock().take_effect(number)).await
}

/// Edit.
#[tool(exclusive)]
async fn edit(#[state] ledger: &Ledger, number: usize) -> Result<String, ToolError> {
    let _running = Running::new(ledger, true);
    behave(ledger, number, || ledger.lock().take_effect(number)).await
}

/// Block.
#[tool]
fn block(#[state] ledger: &Ledger, number: usize) -> String {
    ledger.lock().calls[number].is_on_thread = true;
    ledger.lock().take_effect(number);
    std::thread::sleep(Duration::from_millis(
        ledger.random("tool", number as u64).u64(..12),
    ));
    ledger.lock().calls[number].has_finished = true;
    result_text(number)
}

async fn behave(
    ledger: &Ledger,
    number: usize,
    effect: impl FnOnce(),
) -> Result<String, ToolError> {
    let mut random = ledger.random("tool", number as u64);
    let attempt = {
        let call = &mut ledger.lock().calls[number];
        call.attempts += 1;
        call.attempts
    };
    if random.u8(..6) == 0 && attempt <= random.u8(1..4) {
        return Err(ToolError::new("busy").retry_after(Duration::from_millis(1)));
    }
    effect();
    match random.u8(..10) {
        0 => {
            ledger.lock().count("tool_panic");
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new("simulated"))
        }
        1 => {
            ledger.lock().count("tool_hang");
            std::future::pending().await
        }
        2 => return Err("failed".into()),
        3 => return Ok(String::new()),
        4 | 5 => tokio::time::sleep(Duration::from_millis(random.u64(..4))).await,
        6 => tokio::task::yield_now().await,
        _ => {}
    }
    ledger.lock().calls[number].has_finished = true;
    Ok(result_text(number))
}

struct Running<'a>(&'a Ledger);

impl<'a> Running<'a> {
    fn new(ledger: &'a Ledger, is_exclusive: bool) -> Self {
        let mut record = ledger.lock();
        let clashes = record.running > 0 && (is_exclusive || record.runs_exclusive);
        record.require(!clashes, || "an exclusive call did not run alone".into());
        record.running += 1;
        record.runs_exclusive = is_exclusive;
        Self(ledger)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.lock().running -= 1;
    }
}

pub async fn decide(ledger: Ledger, call: ToolCall) -> Decision {
    let number = call_number(call.id());
    let mut random = ledger.random("hook", number as u64);
    if random.bool() {
        tokio::task::yield_now().await;
    }
    let (decision, is_barred) = match random.u8(..8) {
        0 => (Decision::deny("no"), true),
        1 => (Decision::replace("replaced"), true),
        2 | 3 => (Decision::pause(), !call.is_approved()),
        4 => (
            Decision::review(|result| Ok(result.content().clone())),
            false,
        ),
        _ => (Decision::allow(), false),
    };
    ledger.lock().calls[number].is_barred |= is_barred;
    decision
}
