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
            (!is_under_nohup())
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

#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe call reads how a signal is handled")]
fn is_under_nohup() -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Runs a command until it ends or a request to stop comes.
pub async fn until_stopped(command: impl Future<Output = Result<Status>>) -> Result<Status> {
    let mut signals = Signals::catch()?;
    tokio::select! {
        _ = signals.next() => Ok(output::status_of(Err("stopped"))),
        status = command => status,
    }
}
