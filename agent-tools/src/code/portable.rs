//! Systems with no built-in sandbox, where a wrapper or an explicit opt-out is needed.

use agent_core::ToolError;
use tokio::process::Command;

use super::job::{Launch, no_sandbox};
use super::output::Outcome;
use super::sandbox::Limits;

pub(super) async fn run_isolated(launch: &Launch<'_>) -> Result<Outcome, ToolError> {
    // Only the Linux sandboxes have a use for these.
    let _ = (
        &launch.readable,
        &launch.sandbox.bubblewrap_fault,
        crate::Root::protected,
    );
    Err(no_sandbox(
        "the built-in ones need Linux on x86-64 or ARM64",
    ))
}

pub(super) fn detach(_command: &mut Command, _: Limits) {
    #[cfg(unix)]
    _command.process_group(0);
}

pub(super) fn kill_group(_leader: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(_leader.cast_signed()) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

pub(super) use kill_group as kill_all;

pub(super) fn excess(_: u32, _: Limits) -> Option<String> {
    None
}
