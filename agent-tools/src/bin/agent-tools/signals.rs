//! Requests to stop. They are caught so that running tools are cancelled, which ends their processes.

use std::io;

use anyhow::Result;

use crate::{Status, output};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    /// Ctrl-C.
    Interrupt,
    /// The terminal has closed, or the system or the parent process asks the program to end.
    Terminate,
}

#[cfg(unix)]
use tokio::signal::unix::{
    Signal as Hangups, Signal as Interrupts, Signal as Terminations, SignalKind, signal,
};
#[cfg(windows)]
use tokio::signal::windows::{
    CtrlBreak as Terminations, CtrlC as Interrupts, CtrlClose as Hangups, ctrl_break, ctrl_c,
    ctrl_close,
};

/// Keeps each request until it is asked for.
pub struct Signals(Interrupts, Terminations, Option<Hangups>);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        #[cfg(unix)]
        return Ok(Self(
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            hangup_would_end_us()
                .then(|| signal(SignalKind::hangup()))
                .transpose()?,
        ));
        #[cfg(windows)]
        return Ok(Self(ctrl_c()?, ctrl_break()?, Some(ctrl_close()?)));
    }

    pub async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.0.recv() => Stop::Interrupt,
            _ = self.1.recv() => Stop::Terminate,
            Some(()) = async { self.2.as_mut()?.recv().await } => Stop::Terminate,
        }
    }
}

/// Catching an ignored hangup would undo `nohup`, so where this cannot be told it is left alone.
#[cfg(unix)]
fn hangup_would_end_us() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    // SIGHUP is the lowest bit.
    ignored
        .is_some_and(|mask| u128::from_str_radix(mask.trim(), 16).is_ok_and(|mask| mask & 1 == 0))
}

/// Runs a command until it ends or a request to stop comes.
pub async fn until_stopped(command: impl Future<Output = Result<Status>>) -> Result<Status> {
    let mut signals = Signals::catch()?;
    tokio::select! {
        _ = signals.next() => Ok(output::status_of(Err("stopped"))),
        status = command => status,
    }
}
