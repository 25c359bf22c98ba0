//! Give Claude tools from Rust.
//!
//! [`#[tool]`](macro@tool) turns a function into a tool and [`tool_set!`] gathers tools into a
//! [`ToolSet`], which works on its own:
//!
//! ```
//! use agent_core::{tool, tool_set};
//!
//! /// Add two whole numbers.
//! #[tool(read_only)]
//! async fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! # #[tokio::main] async fn main() {
//! let result = tool_set![add].call("add", r#"{"a": 2, "b": 3}"#).await;
//! assert_eq!(result.text(), "5");
//! # }
//! ```

#[cfg(feature = "client")]
mod agent;
#[cfg(feature = "client")]
pub mod api;
mod backoff;
mod content;
#[cfg(any(feature = "client", feature = "mcp"))]
mod http;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "testing")]
pub mod testing;
#[cfg_attr(
    not(feature = "client"),
    allow(dead_code, unused_imports, reason = "the loop uses them")
)]
mod tool;

#[cfg(feature = "client")]
pub use agent::{
    Agent, Cache, Conversation, ConversationError, Decision, Effort, Event, EventStream, Reply,
    Run, RunError, RunErrorKind, Thinking, ToolCall, ToolChoice,
};
pub use agent_macros::tool;
#[cfg(feature = "client")]
pub use api::{Client, Prices, Usage};
pub use content::{Content, ContentError, Document, Image, Part};
pub use tool::{Context, Tool, ToolError, ToolResult, ToolSet, ToolSetError, on_interrupt};
pub use {schemars, serde, serde_json, tokio};

/// Builds a [`ToolSet`].
///
/// An entry is the path of a `#[tool]` function, that path with its `#[state]` values in
/// brackets, or `..` before another set or a [`Tool`]. Entries can carry `#[cfg]`.
///
/// ```
/// # use agent_core::{tool, tool_set};
/// # /// Greet.
/// # #[tool] async fn greet(#[state] greeting: &str) -> String { greeting.to_owned() }
/// # /// Do nothing.
/// # #[tool] async fn rest() {}
/// let basics = tool_set![rest];
/// let tools = tool_set![greet("Hello"), ..basics];
/// assert_eq!(tools.len(), 2);
/// ```
///
/// # Panics
///
/// If a `..` entry brings a name that the set already has. [`ToolSet::merge`] returns an error
/// instead. A name repeated among the other entries is a compile error.
#[macro_export]
macro_rules! tool_set {
    ($($entries:tt)*) => {
        $crate::__private::tool_set!($crate; $($entries)*)
    };
}

/// What generated code calls. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::tool::declared::*;
    pub use agent_macros::tool_set;
}
