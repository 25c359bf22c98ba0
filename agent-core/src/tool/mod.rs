//! Tools and sets of them: schemas, checking arguments, and running calls. No HTTP.

#[allow(missing_docs, reason = "only generated code sees its public items")]
mod call;
mod check;
mod context;
#[allow(missing_docs, reason = "only generated code uses it")]
pub(crate) mod declared;
mod definition;
mod error;
mod gate;
mod input;
mod note;
mod result;
mod runtime;
mod schema;
mod set;
pub(crate) mod typed;

#[cfg(feature = "mcp")]
pub(crate) use error::chain;
pub(crate) use {
    call::{Caller, Progress},
    gate::Gate,
    note::Note,
    schema::sorted_text,
};

pub use context::Context;
pub use definition::Tool;
pub use error::{ToolError, ToolSetError};
pub use note::on_interrupt;
pub use result::ToolResult;
pub use set::ToolSet;
