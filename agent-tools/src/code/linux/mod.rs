//! The built-in sandboxes.
#![allow(
    unsafe_code,
    reason = "system calls that have no safe wrapper, and code between fork and exec"
)]

mod broker;
mod bubblewrap;
mod landlock;
mod protected;
mod seccomp;
mod session;

use std::io;

use agent_core::ToolError;

pub(super) use session::{detach, excess, kill_all, kill_group};

use super::Isolation;
use super::job::{Launch, no_sandbox};
use super::output::Outcome;

/// Programs and libraries.
const SYSTEM_FOLDERS: [&str; 6] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/// What programs need of `/etc`. The rest holds secrets, such as index passwords and private keys.
const SYSTEM_SETTINGS: [&str; 11] = [
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/group",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/matplotlibrc",
    "/etc/mime.types",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
    "/etc/ssl/openssl.cnf",
];

pub(super) async fn run_isolated(launch: &Launch<'_>) -> Result<Outcome, ToolError> {
    let sandbox = launch.sandbox;
    let protected = protected::find(&sandbox.root);
    let mut faults = Vec::new();
    if sandbox.isolation != Isolation::Landlock {
        let fault = match sandbox.bubblewrap_fault.get() {
            Some(fault) => fault,
            None => match bubblewrap::run(launch, &protected).await? {
                Ok(outcome) => return Ok(outcome),
                Err(fault) => sandbox.bubblewrap_fault.get_or_init(|| fault),
            },
        };
        faults.push(fault.clone());
    }
    if sandbox.isolation != Isolation::Bubblewrap {
        match landlock::ruleset(launch) {
            Ok(ruleset) => {
                if let Some(path) = protected.first() {
                    protected::allow_exposed(
                        sandbox,
                        path,
                        "Landlock cannot exclude it, though bubblewrap can",
                    )?;
                }
                return landlock::run(launch, ruleset).await;
            }
            Err(error) => faults.push(format!(
                "Landlock needs to be enabled, in Linux 6.2 or later ({error})"
            )),
        }
    }
    Err(no_sandbox(&faults.join("; ")))
}

/// Reads the result of a raw system call.
fn checked(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        ..0 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}
