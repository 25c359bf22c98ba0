//! Asks once about each new host.

use std::collections::HashSet;
use std::pin::Pin;

use reqwest::Url;
use tokio::sync::{Mutex, RwLock};

use super::transport::authority;

type Answer = Pin<Box<dyn Future<Output = bool> + Send>>;

pub(super) struct Approval {
    ask: Box<dyn Fn(Url) -> Answer + Send + Sync>,
    approved: RwLock<HashSet<String>>,
    /// Held during a question, so that parallel calls ask one at a time and never twice.
    turn: Mutex<()>,
}

impl Approval {
    pub(super) fn new<F>(ask: impl Fn(Url) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = bool> + Send + 'static,
    {
        Self {
            ask: Box::new(move |url| Box::pin(ask(url))),
            approved: RwLock::default(),
            turn: Mutex::default(),
        }
    }

    pub(super) async fn allows(&self, url: &Url) -> bool {
        let host = authority(url);
        if self.approved.read().await.contains(&host) {
            return true;
        }
        let _turn = self.turn.lock().await;
        if self.approved.read().await.contains(&host) {
            return true;
        }
        let approved = (self.ask)(url.clone()).await;
        if approved {
            self.approved.write().await.insert(host);
        }
        approved
    }
}
