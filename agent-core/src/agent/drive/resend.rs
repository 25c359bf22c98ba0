//! Rejections that a changed request gets past. Resent as it was, it would fail for good.

use crate::{Conversation, api::ApiError};

/// What has been left out of one turn's request. Each change is tried once.
#[derive(Clone, Copy, Default)]
pub(super) struct Changes {
    no_thinking: bool,
    pub no_container: bool,
    /// Of the results that are waiting. The limits on media count the whole history and differ
    /// between models, so only the API knows when they are reached.
    pub no_media: bool,
}

impl Changes {
    /// Makes the change that this error calls for, if any, and says how many there now are.
    pub fn make_for(&mut self, error: &ApiError, chat: &mut Conversation) -> Option<u32> {
        let rejection = error.rejection()?;
        let message = rejection.message.to_lowercase();
        // These errors have no code, so only their words tell them apart.
        let is_about = |words| matches!(rejection.status, 400 | 404) && message.contains(words);
        let is_about_media = rejection.status == 413 || ["image", "pdf"].into_iter().any(is_about);
        if !self.no_thinking && is_about("bound to a different conversation") {
            self.no_thinking = true;
            chat.drop_thinking();
        } else if !self.no_container && is_about("container") && chat.container().is_some() {
            self.no_container = true;
        } else if !self.no_media && is_about_media && chat.has_media_in_results() {
            self.no_media = true;
        } else {
            return None;
        }
        let changes = [self.no_thinking, self.no_container, self.no_media];
        Some(changes.into_iter().map(u32::from).sum())
    }
}
