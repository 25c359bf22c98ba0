//! Requests to stop. They are caught so that running tools are cancelled, which ends their processes.

use anyhow::Result;

use crate::{Status, output};

/// Completes at Ctrl-C.
pub async fn interrupted() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

/// Completes when the system or the parent process asks the program to end.
pub async fn terminated() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        if let Ok(mut requests) = signal(SignalKind::terminate()) {
            requests.recv().await;
            return;
        }
    }
    std::future::pending().await
}

/// Runs a command until it ends or either request comes.
pub async fn until_stopped(command: impl Future<Output = Result<Status>>) -> Result<Status> {
    tokio::select! {
        biased;
        () = interrupted() => {}
        () = terminated() => {}
        status = command => return status,
    }
    Ok(output::status_of(Err("stopped")))
}
