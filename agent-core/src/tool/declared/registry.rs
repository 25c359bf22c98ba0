//! How `tool_set!` names, binds and gathers tools.

use crate::{Tool, ToolSet};
use std::sync::Arc;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool",
    label = "list a function that has `#[tool]`, or write `..` before a set"
)]
pub trait Declared {
    const NAME: &'static str;
    const LISTED_TWICE: &'static str;
}

/// The state values of one entry, as a tuple.
pub struct Given<S>(pub S);

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not given the state that it declares",
    label = "write one value for each `#[state]` parameter, in order: `{Self}(value)`"
)]
pub trait Bind<S> {
    fn bind(state: S) -> Tool;
}

/// With a second impl the compiler reports a missing `Bind`, not a mismatch of tuple types.
pub enum Never {}

#[diagnostic::do_not_recommend]
impl<T> Bind<Never> for T {
    fn bind(never: Never) -> Tool {
        match never {}
    }
}

#[derive(Default)]
pub struct Registry(ToolSet);

impl Registry {
    #[track_caller]
    pub fn add(&mut self, tool: Tool) {
        if let Err(clash) = self.0.insert(Arc::new(tool)) {
            panic!("{clash}");
        }
    }

    #[track_caller]
    pub fn spread(&mut self, tools: impl Into<ToolSet>) {
        match std::mem::take(&mut self.0).merge(tools) {
            Ok(merged) => self.0 = merged,
            Err(clash) => panic!("{clash}"),
        }
    }

    pub fn finish(self) -> ToolSet {
        self.0
    }
}

/// A hash set that works at compile time. It must have more slots than names.
pub struct Names<const SLOTS: usize>([&'static [u8]; SLOTS]);

impl<const SLOTS: usize> Names<SLOTS> {
    pub const EMPTY: Self = Self([&[]; SLOTS]);

    /// Adds the name, and says whether it was there before.
    pub const fn repeats(&mut self, name: &'static str) -> bool {
        let name = name.as_bytes();
        let (mut slot, mut rest) = (0, name);
        while let [byte, tail @ ..] = rest {
            (slot, rest) = ((slot * 131 + *byte as usize) % SLOTS, tail);
        }
        while !self.0[slot].is_empty() {
            if equal(self.0[slot], name) {
                return true;
            }
            slot = (slot + 1) % SLOTS;
        }
        self.0[slot] = name;
        false
    }
}

const fn equal(mut ours: &[u8], mut theirs: &[u8]) -> bool {
    while let ([our_head @ .., our_last], [their_head @ .., their_last]) = (ours, theirs) {
        if *our_last != *their_last {
            return false;
        }
        (ours, theirs) = (our_head, their_head);
    }
    ours.is_empty() && theirs.is_empty()
}
