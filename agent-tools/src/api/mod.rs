//! Calling APIs: any REST API with [`call_rest_api`].

mod rest;

use agent_core::{ToolSet, tool_set};

pub use rest::{Credential, JsonBody, Method, Rest, call_rest_api};

/// The state of the API tools. The defaults need no set-up.
#[derive(Clone, Debug, Default)]
pub struct Api {
    rest: Rest,
}

impl Api {
    /// Public addresses only, and no credentials.
    pub fn new() -> Self {
        Self::default()
    }

    /// What [`call_rest_api`] may reach, and its credentials.
    pub fn rest(mut self, rest: Rest) -> Self {
        self.rest = rest;
        self
    }
}

/// The API tools.
pub fn tools(api: Api) -> ToolSet {
    tool_set![call_rest_api(api.rest)]
}
