//! Generated code must lean on nothing in the crate that holds it, and must draw no lint there.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic)]
#![deny(
    rust_2018_idioms,
    unreachable_pub,
    unused_qualifications,
    unused_results
)]
#![deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]

use agents::{ToolSet, schemars::JsonSchema, serde::Deserialize, tool, tool_set};

/// Hides the prelude's `Result`.
pub type Result<T> = std::result::Result<T, String>;

/// Who is asking.
#[derive(Clone, Copy)]
pub struct User(pub u32);

/// The direction of a sort.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(crate = "agents::serde", rename_all = "snake_case")]
#[schemars(crate = "agents::schemars")]
pub enum Order {
    /// Smallest first.
    Rising,
    /// Largest first.
    Falling,
}

/// Sort words.
///
/// # Errors
///
/// If there are none.
#[tool(crate = agents, read_only, timeout = "5s", retries = 1)]
pub async fn sort(
    #[state] separator: &str,
    #[context] user: User,
    /// The words.
    args: &[&str],
    order: Option<Order>,
    #[arg(default = 10, min = 1, max = 100)] limit: usize,
) -> Result<String> {
    let mut words = args.to_vec();
    words.sort_unstable();
    if matches!(order, Some(Order::Falling)) {
        words.reverse();
    }
    words.truncate(limit);
    if words.is_empty() {
        return Err(format!("user {} gave no words", user.0));
    }
    Ok(words.join(separator))
}

/// Names that generated code might have used, with other meanings.
#[no_implicit_prelude]
#[allow(dead_code, non_snake_case, reason = "the names are the point")]
mod shadowed {
    struct Option;
    struct Result;
    struct Vec;
    struct Box;
    const fn Some() {}
    const fn Ok() {}
    const fn Err() {}
    mod std {}
    mod core {}

    /// Say nothing.
    #[::agents::tool(crate = ::agents, strict, exclusive)]
    pub(super) const fn rest(#[arg(default = "zzz", pattern = "^z")] _sound: &str) {}

    pub(super) fn tools() -> ::agents::ToolSet {
        ::agents::tool_set![rest]
    }
}

/// Both tools.
#[must_use]
pub fn tools() -> ToolSet {
    tool_set![sort(" "), ..shadowed::tools()]
}

#[test]
fn the_tools_work() -> std::io::Result<()> {
    let runtime = agents::tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let (tools, context) = (tools(), agents::Context::new().with(User(7)));
    assert_eq!(tools.check(), Ok(()));
    let call = |name, arguments| runtime.block_on(tools.call_with(name, arguments, &context));
    assert_eq!(
        call("sort", r#"{"args":["a","b"],"order":"falling"}"#).text(),
        "b a"
    );
    assert_eq!(
        call("sort", r#"{"args":[]}"#).text(),
        "user 7 gave no words"
    );
    assert_eq!(call("rest", "{}").text(), "(no output)");
    let plain = runtime.block_on(sort("-", User(1), &["b", "a"], None, 5));
    assert_eq!(plain.as_deref(), Ok("a-b"));
    Ok(())
}
