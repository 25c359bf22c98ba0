#![allow(unused)]
use agent_core::{tool, tool_set};

use std::collections::BTreeSet;

/// Find an order.
#[tool]
async fn find(
    ids: BTreeSet<&str>, // error
) {}

fn main() {
    tool_set![find];
}
