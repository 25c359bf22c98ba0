//! How `tool_set!` names, binds and gathers tools.

use crate::{Tool, ToolSet};
use std::sync::Arc;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool",
    label = "list a function that has `#[tool]`, or write `..` before a set"
)]
pub trait Declared {
    /// `Self`. Naming it this way keeps a type that is no tool from also failing as `Bind`.
    type Tool;
    const NAME: &'static str;
    const LISTED_TWICE: &'static str;
}

/// The state values of one entry, as a tuple.
pub struct Given<S>(pub S);

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not given the state that it declares",
    label = "write one value for each `#[state]` parameter, in order: `{Self}`, `{Self}(a)`, `{Self}(a, b)`"
)]
pub trait Bind<S> {
    fn bind(state: S) -> Tool;
}

/// With other impls the compiler reports a missing `Bind`, not a mismatch of types.
pub enum Never<const N: u8> {}

#[diagnostic::do_not_recommend]
impl<T> Bind<Never<0>> for T {
    fn bind(never: Never<0>) -> Tool {
        match never {}
    }
}

#[diagnostic::do_not_recommend]
impl<T> Bind<Never<1>> for T {
    fn bind(never: Never<1>) -> Tool {
        match never {}
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of tools",
    label = "`..` takes a `ToolSet`, a reference to one, or a `Tool`"
)]
pub trait Spread {
    fn into_set(self) -> ToolSet;
}

#[diagnostic::do_not_recommend]
impl<T: Into<ToolSet>> Spread for T {
    fn into_set(self) -> ToolSet {
        self.into()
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
    pub fn spread(&mut self, tools: impl Spread) {
        match std::mem::take(&mut self.0).merge(tools.into_set()) {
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
