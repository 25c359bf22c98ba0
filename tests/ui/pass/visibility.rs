use agent_core::{ToolSet, tool_set};

mod inner {
    pub(super) struct Secret;

    /// Is more public than its state.
    #[agent_core::tool]
    #[allow(private_interfaces)]
    pub async fn guarded(#[state] _secret: &Secret) {}

    /// Has the name of a crate.
    #[agent_core::tool]
    pub(crate) fn serde() {}

    /// Has the name of a function in the prelude.
    #[agent_core::tool]
    pub(super) fn drop() {}
}

mod reexported {
    pub(super) use super::inner::{guarded as renamed, *};
}

pub fn tools() -> ToolSet {
    tool_set![
        reexported::renamed(inner::Secret),
        inner::serde,
        reexported::drop
    ]
}
