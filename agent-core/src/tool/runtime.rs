//! Timers and threads for a call, also when the caller's executor is not tokio.

use std::{
    future::{Future, pending, poll_fn},
    io,
    pin::{Pin, pin},
    sync::OnceLock,
    task::Poll,
    time::Duration,
};
use tokio::runtime::{Builder, Handle};

pub(super) fn handle() -> Option<Handle> {
    static OWN: OnceLock<Option<Handle>> = OnceLock::new();
    let current = Handle::try_current().ok();
    current.or_else(|| OWN.get_or_init(|| start().ok()).clone())
}

fn start() -> io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_time().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("tool-timers".into())
        .spawn(move || runtime.block_on(pending::<()>()))?;
    Ok(handle)
}

pub(super) async fn sleep(duration: Duration) {
    let Some(handle) = handle() else { return };
    let timer = {
        let _entered = handle.enter();
        Box::pin(tokio::time::sleep(duration))
    };
    timer.await;
}

/// `None` if the limit comes first. The timer is set only once the work has had to wait.
pub(super) async fn within<F: Future>(limit: Duration, mut work: Pin<&mut F>) -> Option<F::Output> {
    // Work that uses up the task's budget at every poll must not keep the timer from firing.
    let mut timer = pin!(tokio::task::unconstrained(sleep(limit)));
    poll_fn(|cx| match work.as_mut().poll(cx) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending => timer.as_mut().poll(cx).map(|()| None),
    })
    .await
}
