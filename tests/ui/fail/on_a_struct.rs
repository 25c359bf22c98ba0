#![allow(unused)]
use agent_core::tool;

/// Find an order.
#[tool] // error
struct Find;

fn main() {}
