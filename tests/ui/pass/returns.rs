use agent_core::{ToolSet, tool, tool_set};
use std::{convert::Infallible, error::Error, fmt::Display, rc::Rc};

/// Has an error type that is not `Send`, on its own thread.
#[tool]
fn local() -> Result<String, Box<dyn Error>> {
    Ok(Rc::<str>::from("text").to_string())
}

/// Hides its types.
#[tool]
async fn opaque() -> Result<impl serde::Serialize, impl Display> {
    "1".parse::<u8>()
}

/// Cannot fail.
#[tool]
async fn infallible() -> Result<(), Infallible> {
    #![allow(unused_variables)]
    let unused = 1;
    Ok(())
}

/// Lends from its state.
#[tool]
async fn lent(#[state] rows: &[u8]) -> &[u8] {
    &rows[1..]
}

pub fn tools() -> ToolSet {
    tool_set![local, opaque, infallible, lent(vec![1, 2])]
}
