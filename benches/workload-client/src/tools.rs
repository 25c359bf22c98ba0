//! The 21 tools that every workload offers.

#![allow(
    unused_variables,
    reason = "the workloads fix the parameters, used or not"
)]

use agent_core::{ToolSet, tool, tool_set};
use std::{
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

pub static CALLS: AtomicUsize = AtomicUsize::new(0);
static PAGE: LazyLock<String> = LazyLock::new(|| {
    "She said \"naïve café\" to 世界, then saved C:\\tmp\\notes1.md.\n".repeat(128)
});

fn counted(result: String) -> String {
    CALLS.fetch_add(1, Relaxed);
    result
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Shipped,
    Delivered,
    Cancelled,
}

/// Read part of a file.
#[tool]
async fn read_file(
    /// Path of the file.
    path: String,
    /// First byte to read.
    offset: Option<u32>,
    /// Maximum number of bytes.
    max_bytes: Option<u32>,
) -> String {
    counted(PAGE.clone())
}

/// Write a file.
#[tool]
async fn write_file(
    /// Path of the file.
    path: String,
    /// Text to write.
    content: String,
    /// Append instead of replacing.
    append: Option<bool>,
) -> String {
    counted(content.len().to_string())
}

/// Look up a key.
#[tool(read_only)]
async fn slow_lookup(
    /// Key to look up.
    key: String,
    /// Time the lookup takes.
    delay_ms: u32,
    /// Region to ask.
    region: Option<String>,
    /// Skip the cache.
    fresh: Option<bool>,
) -> String {
    tokio::time::sleep(Duration::from_millis(delay_ms.into())).await;
    counted(key)
}

macro_rules! with_searches {
    ($($name:ident)*) => {
        $(
            /// Search a customer's orders.
            #[tool]
            async fn $name(
                /// The customer's ID.
                customer_id: String,
                /// Only orders with this status.
                status_filter: Option<Status>,
                /// Maximum number of orders.
                limit: Option<u32>,
            ) -> String {
                counted(format!("{customer_id}:{}", limit.unwrap_or(20)))
            }
        )*

        pub fn all() -> ToolSet {
            tool_set![$($name,)* read_file, write_file, slow_lookup]
        }
    };
}

with_searches! {
    search_00 search_01 search_02 search_03 search_04 search_05 search_06 search_07 search_08
    search_09 search_10 search_11 search_12 search_13 search_14 search_15 search_16 search_17
}
