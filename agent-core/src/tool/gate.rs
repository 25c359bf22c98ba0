//! Keeps an `exclusive` tool apart from the other calls of its run.

use std::sync::Arc;
use tokio::sync::RwLock;

/// One for each conversation or connection. Calls enter in the order in which they arrive.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gate(Arc<RwLock<()>>);

/// Held while a call runs. A thread holds its own copy, since it can outlive its call.
pub(super) type Pass = Arc<dyn Send + Sync>;

impl Gate {
    /// Whether no other copy exists and no call holds a pass.
    #[cfg(feature = "mcp")]
    pub(crate) fn is_unused(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    pub(super) async fn enter(&self, exclusive: bool) -> Pass {
        let lock = Arc::clone(&self.0);
        if exclusive {
            Arc::new(lock.write_owned().await)
        } else {
            Arc::new(lock.read_owned().await)
        }
    }
}
