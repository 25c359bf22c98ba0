//! The static description of a `#[tool]` function, and the start of a call to it.

use super::{Outcome, Parameters, Problem, Work};
use crate::tool::{Context, Tool, input::Input};
use std::{
    any::{Any, TypeId, type_name},
    sync::{Arc, OnceLock},
};

/// An `Arc<T>` for a `#[state]` parameter of type `T`.
pub type BoundState = Box<dyn Any + Send + Sync>;

pub struct Spec {
    pub name: &'static str,
    pub description: &'static str,
    pub read_only: bool,
    pub exclusive: bool,
    pub strict: bool,
    pub timeout_millis: Option<u64>,
    pub retries: Option<u32>,
    pub context: &'static [fn() -> (TypeId, &'static str)],
    pub describe: fn(&mut Parameters),
    pub start: fn(&mut Call<'_>) -> Result<Work, Problem>,
    pub schema: Evaluated,
}

/// The schema, once something has needed it.
#[derive(Default)]
pub struct Evaluated(OnceLock<Box<Result<Input, String>>>);

impl Evaluated {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }
}

impl Spec {
    pub fn bind(&'static self, state: Vec<BoundState>) -> Tool {
        Tool::declared(self, state)
    }

    #[inline]
    pub(in crate::tool) fn input(&self) -> &Result<Input, String> {
        self.schema.0.get_or_init(|| {
            let mut parameters = Parameters::new();
            (self.describe)(&mut parameters);
            Box::new(parameters.into_input())
        })
    }

    #[inline]
    pub(in crate::tool) fn prepare(
        &self,
        input: &Input,
        arguments: &str,
        state: &[BoundState],
        context: &Context,
    ) -> Result<Work, Vec<Problem>> {
        input.rules.arguments(arguments, &mut |_, found| {
            (self.start)(&mut Call {
                input,
                found,
                taken: 0,
                state,
                context,
            })
        })
    }
}

/// The values for one call. Arguments are taken in the order of the parameters.
pub struct Call<'a> {
    input: &'a Input,
    found: &'a [&'a str],
    taken: usize,
    state: &'a [BoundState],
    context: &'a Context,
}

impl<'a> Call<'a> {
    /// The JSON of the next argument, or of its default.
    #[inline]
    pub(super) fn next_text(&mut self) -> Option<&'a str> {
        let position = self.taken;
        self.taken += 1;
        let given = self.found.get(position).filter(|text| !text.is_empty());
        given
            .copied()
            .or_else(|| self.input.defaults.get(position)?.as_deref())
    }

    #[cold]
    pub(super) fn in_last_argument(&self, problem: Problem) -> Problem {
        problem.in_member(self.input.rules.parameter_name(self.taken - 1))
    }

    pub(super) fn state<T: ?Sized + 'static>(&self, position: usize) -> Result<Arc<T>, Problem> {
        let state = self
            .state
            .get(position)
            .and_then(|state| state.downcast_ref());
        state.cloned().ok_or_else(absent::<T>)
    }

    pub(super) fn context<T: Send + Sync + 'static>(&self) -> Result<Arc<T>, Problem> {
        self.context.shared().ok_or_else(absent::<T>)
    }
}

fn absent<T: ?Sized>() -> Problem {
    Problem::new(format!("the caller gave no `{}`", type_name::<T>()))
}

impl Work {
    #[inline]
    pub fn future(future: impl Future<Output = Outcome> + Send + 'static) -> Self {
        Self::Future(Box::pin(future))
    }

    pub fn thread(run: impl FnOnce() -> Outcome + Send + 'static) -> Self {
        Self::Thread(Box::new(run))
    }
}
