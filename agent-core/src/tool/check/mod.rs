//! Holds the model's JSON to a schema, and repairs it where nothing is lost by that.
//!
//! The work is done on the text itself, so digits and key order reach the function untouched.

mod containers;
mod dependent;
mod entry;
mod format;
mod json;
mod keywords;
mod lookup;
mod number;
mod problem;
mod rules;
mod scalars;
mod split;
mod usual;
mod walk;

pub use problem::Problem;
pub(super) use problem::{listed, refusal, shortened, suggestion};
pub(crate) use problem::{parse, report};
pub(crate) use rules::Rules;
pub(super) use rules::pointer_of;
