#![allow(unused)]
use agent_core::{tool, tool_set};

use std::cell::Cell;

/// Find an order.
#[tool]
async fn find(
    #[state] count: &Cell<u8>, // error
) {}

fn main() {
    tool_set![find(Cell::new(0u8))];
}
