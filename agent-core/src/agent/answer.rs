//! A typed answer. It is checked and parsed as the input of a tool, however it arrives.

use crate::{
    Tool, ToolSet,
    tool::typed::{schema_of, strict_schema},
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use std::sync::{Arc, Mutex, PoisonError};

pub(super) const TOOL: &str = "return_result";
pub(super) const INSTRUCTION: &str =
    "When you have the final answer, give it by calling the `return_result` tool, not as text.";
pub(super) const REQUEST: &str = "Give your final answer now, in the required format.";
pub(super) const MISFIT: &str = "Your answer does not fit the schema. Give it again, corrected.";
pub(super) const PREMATURE: &str = "A call beside your answer failed, so the answer does not count. Call `return_result` again when you are done.";
pub(super) const OUTDATED: &str = "The run was paused after you wrote your answer, so it does not count. Call `return_result` again when you are done.";

pub(super) struct Answer {
    /// The one tool that accepts the answer.
    pub tool: ToolSet,
    /// The schema for `output_config.format`. Without it the model has to call the tool.
    pub format: Option<String>,
    is_filled: Box<dyn Fn() -> bool + Send + Sync>,
    clear: Box<dyn Fn() + Send + Sync>,
}

/// Where the accepted answer is put.
pub(super) struct Slot<T>(Arc<Mutex<Option<T>>>);

#[derive(Deserialize)]
struct Wrapped<T> {
    value: T,
}

impl Answer {
    pub fn new<T: DeserializeOwned + JsonSchema + Send + 'static>(
        others: &ToolSet,
    ) -> (Self, Slot<T>) {
        let slot = Slot(Arc::default());
        let schema = schema_of::<T>(false);
        let is_struct = schema["additionalProperties"] == false && schema["properties"].is_object();
        let mut tool = slot.tool(schema, |value: T| value);
        if !is_struct || tool.input_schema().is_none() {
            tool = slot.tool(schema_of::<T>(true), |wrapped: Wrapped<T>| wrapped.value);
        }
        let (filled, cleared) = (slot.share(), slot.share());
        let answer = Self {
            format: strict_schema(&tool, others.iter()).map(String::from),
            tool: tool.into(),
            is_filled: Box::new(move || filled.with(|value| value.is_some())),
            clear: Box::new(move || cleared.with(|value| *value = None)),
        };
        (answer, slot)
    }

    pub fn is_accepted(&self) -> bool {
        (self.is_filled)()
    }

    pub fn discard(&self) {
        (self.clear)();
    }
}

impl<T: Send + 'static> Slot<T> {
    pub fn take(self) -> Option<T> {
        self.with(Option::take)
    }

    fn share(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    fn with<R>(&self, use_it: impl FnOnce(&mut Option<T>) -> R) -> R {
        use_it(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn tool<A: DeserializeOwned + 'static>(
        &self,
        schema: serde_json::Value,
        unwrap: fn(A) -> T,
    ) -> Tool {
        let slot = self.share();
        let description =
            "Give your final answer. Call it once, after any other tools that you need.";
        Tool::new(TOOL, description, schema, move |input| {
            slot.with(|value| *value = Some(unwrap(input)));
            async { Ok("Accepted.") }
        })
    }
}
