//! The 21 tools of the benchmark, written with rig's macro.
use rig::{
    rig_tool,
    tool::{ToolExecutionError, ToolSet},
};
use std::sync::{
    LazyLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

pub static CALLS: AtomicUsize = AtomicUsize::new(0);
static PAGE: LazyLock<String> = LazyLock::new(|| {
    "She said \"naïve café\" to 世界, then saved C:\\tmp\\notes1.md.\n".repeat(128)
});

fn counted(result: String) -> Result<String, ToolExecutionError> {
    CALLS.fetch_add(1, Relaxed);
    Ok(result)
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Shipped,
    Delivered,
    Cancelled,
}

#[rig_tool(description = "Read part of a file.")]
#[allow(unused_variables)]
async fn read_file(
    /// Path of the file.
    path: String,
    /// First byte to read.
    offset: Option<u32>,
    /// Maximum number of bytes.
    max_bytes: Option<u32>,
) -> Result<String, ToolExecutionError> {
    counted(PAGE.clone())
}

#[rig_tool(description = "Write a file.")]
#[allow(unused_variables)]
async fn write_file(
    /// Path of the file.
    path: String,
    /// Text to write.
    content: String,
    /// Append instead of replacing.
    append: Option<bool>,
) -> Result<String, ToolExecutionError> {
    counted(content.len().to_string())
}

#[rig_tool(description = "Look up a key.")]
#[allow(unused_variables)]
async fn slow_lookup(
    /// Key to look up.
    key: String,
    /// Time the lookup takes.
    delay_ms: u32,
    /// Region to ask.
    region: Option<String>,
    /// Skip the cache.
    fresh: Option<bool>,
) -> Result<String, ToolExecutionError> {
    tokio::time::sleep(std::time::Duration::from_millis(delay_ms.into())).await;
    counted(key)
}

macro_rules! with_searches {
    ($($name:ident $tool:ident)*) => {
        $(
            #[rig_tool(description = "Search a customer's orders.")]
            #[allow(unused_variables)]
            async fn $name(
                /// The customer's ID.
                customer_id: String,
                /// Only orders with this status.
                status_filter: Option<Status>,
                /// Maximum number of orders.
                limit: Option<u32>,
            ) -> Result<String, ToolExecutionError> {
                counted(format!("{customer_id}:{}", limit.unwrap_or(20)))
            }
        )*
        pub fn tool_set() -> ToolSet {
            let mut set = ToolSet::default();
            $(set.add_tool($tool);)*
            set.add_tool(ReadFile);
            set.add_tool(WriteFile);
            set.add_tool(SlowLookup);
            set
        }
        pub fn agent(builder: rig::AgentBuilder) -> rig::Agent {
            builder$(.tool($tool))*.tool(ReadFile).tool(WriteFile).tool(SlowLookup).build()
        }
    };
}
with_searches! {
    search_00 Search00 search_01 Search01 search_02 Search02 search_03 Search03 search_04 Search04 search_05 Search05
    search_06 Search06 search_07 Search07 search_08 Search08 search_09 Search09 search_10 Search10 search_11 Search11
    search_12 Search12 search_13 Search13 search_14 Search14 search_15 Search15 search_16 Search16 search_17 Search17
}
