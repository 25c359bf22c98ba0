//! What a running tool leaves for the model in case it is stopped.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

tokio::task_local! {
    static LEFT: Cell<Option<Note>>;
}

/// Says how far this call had come, if it times out or its run is cancelled or dropped.
///
/// An interrupted `async` tool is dropped, so it cannot return anything. `progress` is called then,
/// and its text is added to the error that the model reads; it must not block. The last one given
/// counts. This does nothing outside the tool's own future, such as in a spawned task. The text is
/// left out of a cancelled call whose result a hook was to review.
///
/// ```
/// use std::sync::{Arc, atomic::{AtomicU32, Ordering::Relaxed}};
///
/// /// Import the waiting files.
/// #[agent_core::tool]
/// async fn import() {
///     let done = Arc::new(AtomicU32::new(0));
///     let seen = done.clone();
///     agent_core::on_interrupt(move || format!("{} files are in.", seen.load(Relaxed))).await;
///     // Do the work, and count it in `done`.
/// }
/// ```
pub async fn on_interrupt(progress: impl Fn() -> String + Send + Sync + 'static) {
    // Nothing listens during a call's first step, so that calls which never wait pay nothing.
    tokio::task::yield_now().await;
    let _ = LEFT.try_with(|left| left.set(Some(Note(Arc::new(progress)))));
}

#[derive(Clone)]
pub(crate) struct Note(Arc<dyn Fn() -> String + Send + Sync>);

impl Note {
    /// Runs one step of a tool, and gives the note that it left meanwhile.
    pub(super) fn left_by<T>(step: impl FnOnce() -> T) -> (T, Option<Self>) {
        LEFT.sync_scope(Cell::new(None), || (step(), LEFT.with(Cell::take)))
    }

    /// `message`, followed by what the note says now.
    pub(crate) fn after(note: Option<&Self>, message: &str) -> String {
        match note.map(|note| catch_unwind(AssertUnwindSafe(&*note.0))) {
            Some(Ok(progress)) if !progress.is_empty() => format!("{message}\n{progress}"),
            _ => message.to_owned(),
        }
    }
}
