//! What the Messages API rejects with a 400, in its own words where they are known.

/// Returns the formatted message as the error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

mod blocks;
mod cache;
mod conversation;
mod fields;
mod media;
mod subset;
mod tools;

use std::fmt::Display;

use serde_json::Value;

use super::history::Turn;
use super::json::{kind, members};
use super::{Request, signature, tokens};

const CONTEXT_WINDOW: usize = 1_000_000;

type Verdict = Result<(), String>;

/// What the request alone does not tell.
#[derive(Clone, Copy)]
pub(super) struct Leeway {
    pub forced_choice: bool,
    /// The request ends with a block of a reply that was paused.
    pub resumes_pause: bool,
}

pub(super) fn check(request: &Request, turns: &[Turn], leeway: Leeway) -> Verdict {
    let body = request.body();
    fields::check(request, turns)?;
    tools::check(body)?;
    subset::check(body)?;
    blocks::check(request, turns)?;
    media::check(turns)?;
    conversation::check(request, turns, leeway)?;
    cache::check(body, turns)?;
    signature::verify(body, turns)?;

    // With context management the server makes room itself.
    if !request.counts_tokens() && body["context_management"].is_null() {
        let count = tokens::of_input(body, turns);
        require!(
            count <= CONTEXT_WINDOW,
            "prompt is too long: {count} tokens > {CONTEXT_WINDOW} maximum"
        );
    }
    // Last, because a client may expect this rejection, and it must not hide another.
    require!(
        !forces_choice(body) || (leeway.forced_choice && kind(&body["thinking"]) != "enabled"),
        "tool_choice: type \"tool\" and \"any\" are not supported for this model."
    );
    Ok(())
}

/// The `error_code` that goes with a rejection's message.
pub(super) fn error_code(message: &str) -> Option<&'static str> {
    let codes = [
        ("not found in available tools", "tool_reference_unresolved"),
        ("image dimensions exceed", "image_dimensions_too_large"),
        (
            "deferred tools are allowed",
            "available_tools_limit_exceeded",
        ),
        (
            "`compaction` block must be first",
            "compaction_block_misplaced",
        ),
    ];
    codes
        .into_iter()
        .find(|(words, _)| message.contains(words))
        .map(|(_, code)| code)
}

fn forces_choice(body: &Value) -> bool {
    matches!(kind(&body["tool_choice"]), "any" | "tool")
}

/// Requires an object with no members but those that `allowed` names, separated by spaces.
fn only_fields(path: impl Display, value: &Value, allowed: &str) -> Verdict {
    require!(
        value.is_object(),
        "{path}: Input should be a valid dictionary"
    );
    for (name, _) in members(value) {
        require!(
            is_among(name, allowed),
            "{path}.{name}: Extra inputs are not permitted"
        );
    }
    Ok(())
}

/// Requires a value, if there is one, to be one of the strings in `allowed`.
fn one_of(path: impl Display, value: &Value, allowed: &str) -> Verdict {
    require!(
        value.is_null() || value.as_str().is_some_and(|word| is_among(word, allowed)),
        "{path}: Input should be one of: {allowed}"
    );
    Ok(())
}

/// Requires one of these betas for what is at `path`.
fn needs_beta(request: &Request, path: impl Display, betas: &[&str]) -> Verdict {
    require!(
        betas.iter().any(|beta| request.has_beta(beta)),
        "{path}: Extra inputs are not permitted without the beta {}",
        betas.join(" or ")
    );
    Ok(())
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

/// Whether `name` has 1 to `max` characters, each an ASCII letter, a digit or one of `extra`.
fn is_identifier(name: &str, extra: &str, max: usize) -> bool {
    (1..=max).contains(&name.len())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
}
