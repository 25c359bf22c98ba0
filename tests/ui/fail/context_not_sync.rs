#![allow(unused)]
use agent_core::{tool, tool_set};

use std::rc::Rc;

/// Find an order.
#[tool]
async fn find(
    #[context] user: &Rc<str>, // error
) {}

fn main() {
    tool_set![find];
}
