use agent_core::{ToolSet, tool, tool_set};
use std::sync::LazyLock;

/// Echo.
#[tool]
async fn echo(#[state] text: &str) -> String {
    text.to_owned()
}

/// Rest.
#[tool]
async fn rest() {}

static SHARED: LazyLock<ToolSet> = LazyLock::new(|| tool_set![rest()]);

struct Service<T>(T);

impl<T: AsRef<str>> Service<T> {
    fn tools(&self, prefix: &str) -> Result<ToolSet, agent_core::ToolSetError> {
        let registry = self.0.as_ref();
        Ok(tool_set![
            echo(registry),
            ..&*SHARED,
            ..tool_set![rest, echo("inner")].prefixed(prefix)?
        ])
    }
}

pub fn tools() -> ToolSet {
    Service("outer").tools("inner_").unwrap()
}
