//! Tokens and what they cost.

use super::Fields;
use serde::{Deserialize, Serialize};
use std::ops::AddAssign;

/// Tokens used, by one reply or by many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub input_tokens: u64,
    /// Output, thinking included.
    pub output_tokens: u64,
    /// Input read from the cache.
    pub cache_read_tokens: u64,
    /// Input written to the cache, for either lifetime.
    pub cache_write_tokens: u64,
    /// The part of `cache_write_tokens` that is kept for an hour.
    pub cache_write_1h_tokens: u64,
    /// Searches by the server's `web_search` tool, which are billed apart from tokens.
    pub web_searches: u64,
}

/// A model's prices, in any currency, for a million tokens.
///
/// Writing to the cache is counted at 1.25 times `input`, or twice `input` for an hour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    /// For uncached input.
    pub input: f64,
    /// For output.
    pub output: f64,
    /// For input read from the cache.
    pub cache_read: f64,
}

impl Usage {
    /// All input, cached or not.
    pub fn total_input_tokens(&self) -> u64 {
        let cached = self
            .cache_read_tokens
            .saturating_add(self.cache_write_tokens);
        self.input_tokens.saturating_add(cached)
    }

    /// All input and output.
    pub fn total_tokens(&self) -> u64 {
        self.total_input_tokens().saturating_add(self.output_tokens)
    }

    /// What the tokens cost.
    pub fn cost(&self, prices: Prices) -> f64 {
        let written =
            1.25 * self.cache_write_tokens as f64 + 0.75 * self.cache_write_1h_tokens as f64;
        let input = (self.input_tokens as f64 + written) * prices.input;
        let read = self.cache_read_tokens as f64 * prices.cache_read;
        (input + read + self.output_tokens as f64 * prices.output) / 1e6
    }

    pub(super) fn of(message: &Fields) -> Self {
        let Some(reported) = message.get::<Reported>("usage") else {
            return Self::default();
        };
        let mut usage = Self::default();
        // The tokens of a compaction appear only among the iterations.
        match reported.iterations.as_deref() {
            None | Some([]) => usage = reported.tokens(),
            Some(iterations) => iterations.iter().for_each(|one| usage += one.tokens()),
        }
        let searches = reported
            .server_tool_use
            .and_then(|used| used.web_search_requests);
        usage.web_searches = searches.unwrap_or(0);
        usage
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        for (total, more) in [
            (&mut self.input_tokens, more.input_tokens),
            (&mut self.output_tokens, more.output_tokens),
            (&mut self.cache_read_tokens, more.cache_read_tokens),
            (&mut self.cache_write_tokens, more.cache_write_tokens),
            (&mut self.cache_write_1h_tokens, more.cache_write_1h_tokens),
            (&mut self.web_searches, more.web_searches),
        ] {
            *total = total.saturating_add(more);
        }
    }
}

#[derive(Deserialize)]
struct Reported {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<CacheCreation>,
    server_tool_use: Option<ServerToolUse>,
    iterations: Option<Vec<Reported>>,
}

#[derive(Clone, Copy, Deserialize)]
struct CacheCreation {
    ephemeral_1h_input_tokens: Option<u64>,
}

#[derive(Clone, Copy, Deserialize)]
struct ServerToolUse {
    web_search_requests: Option<u64>,
}

impl Reported {
    fn tokens(&self) -> Usage {
        let for_an_hour = self
            .cache_creation
            .and_then(|written| written.ephemeral_1h_input_tokens);
        Usage {
            input_tokens: self.input_tokens.unwrap_or(0),
            output_tokens: self.output_tokens.unwrap_or(0),
            cache_read_tokens: self.cache_read_input_tokens.unwrap_or(0),
            cache_write_tokens: self.cache_creation_input_tokens.unwrap_or(0),
            cache_write_1h_tokens: for_an_hour.unwrap_or(0),
            web_searches: 0,
        }
    }
}
