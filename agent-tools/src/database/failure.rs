//! What can go wrong, in words that are the same on both engines.

use std::{error::Error, fmt};

use agent_core::ToolError;

use super::state::Limits;
use crate::text::clip;

/// An engine's message can quote a whole value.
const MAX_MESSAGE_BYTES: usize = 2_000;

/// Why a database could not be opened. It never holds the password.
#[derive(Debug)]
pub struct ConnectError(pub(super) String);

impl fmt::Display for ConnectError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Error for ConnectError {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    UnknownTable,
    UnknownColumn,
    Interrupted,
    /// Nothing was changed, and the same call may work in a moment.
    Transient,
    Other,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub kind: Kind,
    pub message: String,
}

impl Failure {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        let message = clip(&message.into(), MAX_MESSAGE_BYTES).into_owned();
        Self { kind, message }
    }

    pub fn other(message: impl Into<String>) -> Self {
        Self::new(Kind::Other, message)
    }

    pub fn advise(mut self, advice: &str) -> Self {
        self.message = format!("{}. {advice}", self.message.trim_end_matches('.'));
        self
    }

    pub fn not_a_read() -> Self {
        Self::other(
            "query_database is read-only, and this statement does more than read. Send a SELECT; \
             rows are changed with insert_record and update_record.",
        )
    }

    pub fn not_one_statement() -> Self {
        Self::other("`sql` must hold exactly one statement. Send each in a call of its own.")
    }

    pub fn parameter_count(placeholders: usize, values: usize) -> Self {
        Self::other(format!(
            "The query has {placeholders} placeholder(s), but `params` has {values} value(s). \
             Write ? or $1, $2... where each value goes, without quotes."
        ))
    }

    pub fn timed_out(limits: Limits) -> Self {
        Self::other(format!(
            "The statement was stopped at the time limit of {:?}, and nothing was changed. \
             Narrow it with conditions on indexed columns, or a LIMIT.",
            limits.timeout
        ))
    }

    pub fn outcome_unknown() -> Self {
        Self::other(
            "The database stopped answering, so the change may or may not have been saved. \
             Check with query_database before repeating it.",
        )
    }

    /// Fails if a write that is not yet committed has to be rolled back.
    pub fn check_changed(changed: u64, limits: Limits) -> Result<(), Self> {
        if changed <= limits.changed_rows {
            return Ok(());
        }
        Err(Self::other(format!(
            "This would change {changed} rows, and the limit is {}, so it was rolled back. \
             Add conditions to `where`, such as the primary key.",
            limits.changed_rows
        )))
    }
}

impl From<Failure> for ToolError {
    fn from(failure: Failure) -> Self {
        let error = Self::new(failure.message);
        if failure.kind == Kind::Transient {
            error.transient()
        } else {
            error
        }
    }
}
