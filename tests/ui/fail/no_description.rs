#![allow(unused)]
use agent_core::{tool, tool_set};

#[tool]
async fn find() {} // error

fn main() {
    tool_set![find];
}
