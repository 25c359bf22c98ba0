//! Requests to stop. They are caught so that running tools are cancelled, which ends their processes.

use std::io;

use anyhow::Result;

use crate::{Status, output};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    /// Ctrl-C.
    Interrupt,
    /// The system or the parent process asks the program to end.
    Terminate,
}

#[cfg(unix)]
use tokio::signal::unix::{Signal as Interrupts, Signal as Terminations, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak as Terminations, CtrlC as Interrupts, ctrl_break, ctrl_c};

/// Keeps each request until it is asked for.
pub struct Signals(Interrupts, Terminations);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        #[cfg(unix)]
        return Ok(Self(
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ));
        #[cfg(windows)]
        return Ok(Self(ctrl_c()?, ctrl_break()?));
    }

    pub async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.0.recv() => Stop::Interrupt,
            _ = self.1.recv() => Stop::Terminate,
        }
    }
}

/// Runs a command until it ends or either request comes.
pub async fn until_stopped(command: impl Future<Output = Result<Status>>) -> Result<Status> {
    let mut signals = Signals::catch()?;
    tokio::select! {
        _ = signals.next() => Ok(output::status_of(Err("stopped"))),
        status = command => status,
    }
}
