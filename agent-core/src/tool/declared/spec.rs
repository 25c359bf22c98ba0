//! The static description of a `#[tool]` function, and the start of a call to it.

use super::{Outcome, Parameters, Problem};
use crate::tool::{Context, Tool, call::Work, input::Input};
use std::{
    any::{Any, TypeId},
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
    pub start: fn(&mut Call<'_>) -> Option<()>,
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
        work: &mut Option<Work>,
    ) -> Result<(), Vec<Problem>> {
        let started = input.rules.arguments(arguments, |_, found| {
            let mut call = Call {
                input,
                found,
                taken: 0,
                state,
                context,
                work,
                problem: None,
            };
            (self.start)(&mut call);
            call.problem.map_or(Ok(()), Err)
        });
        started.map_err(|problems| input.with_refusals(arguments, problems))
    }
}

/// The values for one call. Arguments are taken in the order of the parameters.
pub struct Call<'a> {
    input: &'a Input,
    found: &'a [&'a str],
    taken: usize,
    state: &'a [BoundState],
    context: &'a Context,
    work: &'a mut Option<Work>,
    /// Why a value could not be taken.
    problem: Option<Problem>,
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
            .or_else(|| self.input.slots.get(position)?.default.as_deref())
    }

    #[cold]
    pub(super) fn refuse(&mut self, text: &str) {
        let problem = self.input.refusal(self.taken - 1, text);
        self.problem = problem.or_else(|| Some(Problem::new("a value could not be read")));
    }

    /// Always there: `tool_set!` has checked the types.
    pub(super) fn state<T: ?Sized + 'static>(&self, position: usize) -> Option<Arc<T>> {
        self.state.get(position)?.downcast_ref().cloned()
    }

    /// Always there: a call without its context is refused before this.
    pub(super) fn context<T: Send + Sync + 'static>(&self) -> Option<Arc<T>> {
        self.context.shared()
    }

    #[inline]
    pub fn future(&mut self, future: impl Future<Output = Outcome> + Send + 'static) -> Option<()> {
        self.begin(Work::Future(Box::pin(future)))
    }

    pub fn thread(&mut self, run: impl FnOnce() -> Outcome + Send + 'static) -> Option<()> {
        self.begin(Work::Thread(Box::new(run)))
    }

    #[inline]
    fn begin(&mut self, work: Work) -> Option<()> {
        *self.work = Some(work);
        Some(())
    }
}
