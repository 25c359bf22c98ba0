//! The macros of `agent-core`, which re-exports them. Depend on that crate.

mod attribute;
mod errors;
mod expand;
#[cfg(test)]
mod golden;
mod model;
mod set;
mod types;
mod validate;

use proc_macro::TokenStream;

/// Makes a function a tool. The function stays callable, and `tool_set!` lists it by its path.
///
/// | Key | Meaning |
/// |---|---|
/// | `description = "..."` | What the model is told. Without it, the doc comment. |
/// | `name = "..."` | The name that the model uses. Without it, the function's. |
/// | `read_only` | It changes nothing, so it may start while the reply still streams. |
/// | `exclusive` | It runs alone within its run, in the model's order. |
/// | `timeout = "90s"` | The time limit of each attempt. The default is 60 seconds. |
/// | `retries = 2` | Any failure is retried this often. |
/// | `strict` | The API holds the model to the schema while it writes. |
/// | `crate = path` | Where `agent_core` is, if the dependency is renamed. |
///
/// The model supplies each parameter, described by its doc comment, unless it is marked:
///
/// | Mark | Meaning |
/// |---|---|
/// | `#[state]` | Bound once, in `tool_set!`. |
/// | `#[context]` | Given for each run, and found by its type. |
/// | `#[arg(default = 20, min = 1, max = 100, pattern = "^a", name = "n")]` | From the model, with these rules. |
///
/// A plain `fn` runs on the blocking pool. Text is returned as it is, other values as JSON, and an
/// `Err` as an error result with its causes.
#[proc_macro_attribute]
pub fn tool(attribute: TokenStream, item: TokenStream) -> TokenStream {
    expand::tool(attribute.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn tool_set(input: TokenStream) -> TokenStream {
    set::expand(input.into()).into()
}
