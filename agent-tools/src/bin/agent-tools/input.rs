//! Text from files, standard input and the environment.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};

pub const MAX_BYTES: u64 = 256 << 20;

/// Reads UTF-8, or UTF-16 that has a byte order mark.
pub fn text(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "it is larger than {} MiB",
        MAX_BYTES >> 20
    );
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "it is not UTF-8 text; save it as UTF-8");
    Ok(text.into_owned())
}

/// The argument itself, or all of standard input if it is `-`.
pub async fn argument(given: String) -> Result<String> {
    if given != "-" {
        return Ok(given);
    }
    let read = tokio::task::spawn_blocking(|| text(io::stdin().lock()));
    read.await?.context("cannot read standard input")
}

/// An environment variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .filter(|value| !value.trim().is_empty())
}

pub fn required_variable(name: &str) -> Result<String> {
    variable(name).with_context(|| format!("the environment variable {name} is not set"))
}
