//! Runs a command to its end, within its limits, and leaves no process behind.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use agent_core::ToolError;
use tokio::process::Command;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::os;
use super::output::{End, Outcome, Stream};
use super::sandbox::Limits;

const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// Only a process that left an unconfined command's session keeps a pipe open this long.
const DRAIN_TIME: Duration = Duration::from_millis(200);

/// What a tool call shares with the thread that does its work.
#[derive(Default)]
pub(super) struct Call {
    cancelled: AtomicBool,
    wake: Notify,
    /// The running command's process id, or zero.
    leader: AtomicU32,
    stdout: Stream,
    stderr: Stream,
}

impl Call {
    /// What the latest command has printed so far, worded for a call that is being cancelled.
    pub fn report_cancelled(&self) -> String {
        self.outcome(cancelled()).into_report()
    }

    fn outcome(&self, end: End) -> Outcome {
        Outcome {
            end,
            stdout: self.stdout.text(),
            stderr: self.stderr.text(),
        }
    }
}

fn cancelled() -> End {
    End::Stopped("it was cancelled".into())
}

pub(super) struct CancelOnDrop(pub Arc<Call>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancelled.store(true, SeqCst);
        self.0.wake.notify_one();
        // The thread does the full sweep, but the program may exit before it gets to.
        os::kill_group(self.0.leader.load(SeqCst));
    }
}

/// The command must have been through [`os::detach`].
pub(super) async fn run(
    mut command: Command,
    time: Duration,
    limits: Limits,
    call: &Call,
) -> Result<Outcome, ToolError> {
    if call.cancelled.load(SeqCst) {
        return Err(ToolError::new("cancelled"));
    }
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| {
        ToolError::new(format!(
            "cannot start {:?}: {error}",
            command.as_std().get_program()
        ))
    })?;
    let leader = child.id().unwrap_or(0);
    call.leader.store(leader, SeqCst);
    let pipes = (child.stdout.take(), child.stderr.take());
    let Call { stdout, stderr, .. } = call;
    stdout.restart(limits.output_bytes);
    stderr.restart(limits.output_bytes);

    let end = {
        let drain = async { tokio::join!(stdout.drain(pipes.0), stderr.drain(pipes.1)) };
        let watch = async {
            loop {
                sleep(CHECK_INTERVAL).await;
                if let Some(excess) = os::excess(leader, limits) {
                    break excess;
                }
            }
        };
        let deadline = sleep(time);
        tokio::pin!(drain, watch, deadline);
        let mut drained = false;
        let end = loop {
            tokio::select! {
                status = child.wait() => break status.map(End::Exited),
                () = &mut deadline => break Ok(End::Stopped(format!("it timed out after {time:?}"))),
                () = call.wake.notified() => break Ok(cancelled()),
                excess = &mut watch => break Ok(End::Stopped(excess)),
                _ = &mut drain, if !drained => drained = true,
            }
        };
        os::kill_all(leader);
        call.leader.store(0, SeqCst);
        // Reaps the child, unless it is stuck in the kernel.
        let _ = timeout(DRAIN_TIME, child.kill()).await;
        if !drained {
            let _ = timeout(DRAIN_TIME, drain).await;
        }
        end?
    };
    Ok(call.outcome(end))
}
