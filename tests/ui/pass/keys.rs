use agent_core::{ToolSet, tool, tool_set};

const PATTERN: &str = "^[a-z]+$";
static HELP: &str = "Find an order.";

#[tool(description = HELP, name = "crm-find_1", exclusive, timeout = "1h 30m", retries = 0, strict, crate = ::agent_core,)]
async fn every_key(
    #[arg(name = "id", default = "a", min = 1, max = 1, pattern = PATTERN,)] _id: &str,
    #[arg(name = "at", default = -1.5, min = -1.5, max = 1e3)] _at: f64,
    #[arg(name = "ids", default = &[1, 2], max = 2)] _ids: &[u8],
    #[arg(name = "sort", default = Some("new"))] _sort: Option<&str>,
) {
}

/// Has empty brackets, and a name that is not ASCII.
#[tool(name = "size")]
fn größe() {}

/// Is on its way out.
#[tool()]
#[deprecated]
fn old() {}

pub fn tools() -> ToolSet {
    tool_set![every_key, größe, old]
}
