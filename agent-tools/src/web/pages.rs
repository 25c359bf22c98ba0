//! Hands out a long text one page at a time.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use agent_core::ToolError;

const KEPT_TEXTS: usize = 4;
const KEPT_FOR: Duration = Duration::from_secs(600);

pub(super) struct LongText {
    pub(super) text: String,
    /// Why the text is not all there is, if it is not.
    pub(super) partial: Option<String>,
}

impl LongText {
    /// Page `number`, counted from 1. A text that fits on one page comes back unchanged.
    pub(super) fn page(&self, number: usize, page_bytes: usize) -> Result<String, ToolError> {
        let pages = split(&self.text, page_bytes);
        let count = pages.len();
        let Some(page) = pages.get(number.wrapping_sub(1)) else {
            return Err(format!("there is no page {number}; the last page is {count}").into());
        };
        let mut result = (*page).to_owned();
        if number < count {
            let next = number + 1;
            result +=
                &format!("\n\n[Page {number} of {count}. Call again with page={next} for more.]");
        } else if count > 1 {
            result += &format!("\n\n[Page {number} of {count}.]");
        }
        if let Some(reason) = &self.partial {
            result += &format!("\n\n[The content is partial: {reason}.]");
        }
        Ok(result)
    }
}

/// Pages end after a line, or else a word, if that leaves them at least half full.
fn split(mut text: &str, page_bytes: usize) -> Vec<&str> {
    let mut pages = Vec::new();
    while text.len() > page_bytes {
        let full = text.floor_char_boundary(page_bytes);
        let after = |separator| text[..full].rfind(separator).filter(|at| *at >= full / 2);
        let end = after('\n').or_else(|| after(' ')).map_or(full, |at| at + 1);
        pages.push(&text[..end]);
        text = &text[end..];
    }
    pages.push(text);
    pages
}

/// A URL, and whether its HTML was converted.
pub(super) type Key = (String, bool);

/// The latest long texts, so that their later pages fit the first and cost no download.
#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<(Key, Instant, Arc<LongText>)>>);

impl Recent {
    pub(super) fn get(&self, key: &Key) -> Option<Arc<LongText>> {
        let texts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, stored, text) = texts.iter().find(|(known, ..)| known == key)?;
        (stored.elapsed() < KEPT_FOR).then(|| text.clone())
    }

    /// Forgets the earlier text under `key`, and keeps this one if it has later pages.
    pub(super) fn replace(&self, key: Key, text: LongText, page_bytes: usize) {
        let mut texts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        texts.retain(|(known, stored, _)| *known != key && stored.elapsed() < KEPT_FOR);
        if text.text.len() > page_bytes {
            texts.push_front((key, Instant::now(), Arc::new(text)));
            texts.truncate(KEPT_TEXTS);
        }
    }
}

impl fmt::Debug for Recent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recent").finish_non_exhaustive()
    }
}
