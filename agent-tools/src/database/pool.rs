//! A bounded set of connections that are opened on demand and reused.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(super) struct Pool<C> {
    idle: Mutex<Vec<C>>,
    permits: Arc<Semaphore>,
}

/// The right to use one connection. One that is not given back is closed, never reused.
pub(super) struct Lease<C> {
    pool: Arc<Pool<C>>,
    _permit: OwnedSemaphorePermit,
}

impl<C> Pool<C> {
    pub fn new(size: usize) -> Arc<Self> {
        Arc::new(Self {
            idle: Mutex::default(),
            permits: Arc::new(Semaphore::new(size)),
        })
    }

    pub async fn lease(self: &Arc<Self>) -> Lease<C> {
        let permit = self.permits.clone().acquire_owned().await;
        Lease {
            pool: self.clone(),
            _permit: permit.expect("the semaphore is never closed"),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<C>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<C> Lease<C> {
    pub fn take_idle(&self) -> Option<C> {
        self.pool.idle().pop()
    }

    pub fn give_back(self, connection: C) {
        self.pool.idle().push(connection);
    }
}
