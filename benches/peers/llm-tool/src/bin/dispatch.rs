//! In-process dispatch through llm-tool's registry, with and without its output sanitising.
#![allow(unused_variables, private_interfaces)]
use llm_tool::{OutputSanitization, ToolContext, ToolRegistry, llm_tool};
include!("../../../timing.rs");

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Shipped,
    Delivered,
    Cancelled,
}

macro_rules! searches {
    ($module:ident #[$attribute:meta]) => {
        searches! { $module #[$attribute]
            search_00 Search00 search_01 Search01 search_02 Search02 search_03 Search03 search_04 Search04
            search_05 Search05 search_06 Search06 search_07 Search07 search_08 Search08 search_09 Search09
            search_10 Search10 search_11 Search11 search_12 Search12 search_13 Search13 search_14 Search14
            search_15 Search15 search_16 Search16 search_17 Search17 search_18 Search18 search_19 Search19
            search_20 Search20
        }
    };
    ($module:ident #[$attribute:meta] $($name:ident $tool:ident)+) => {
        mod $module {
            use super::*;
            $(
                /// Search a customer's orders.
                #[$attribute]
                async fn $name(
                    /// The customer's ID.
                    customer_id: String,
                    /// Only orders with this status.
                    status_filter: Option<Status>,
                    /// Maximum number of orders.
                    limit: Option<u32>,
                ) -> String {
                    format!("{customer_id}:{}", limit.unwrap_or(20))
                }
            )+
            pub fn registry() -> ToolRegistry {
                ToolRegistry::new()$(.with_tool($tool))+
            }
        }
    };
}
searches!(sanitised #[llm_tool]);
searches!(raw #[llm_tool(sanitization = "none")]);

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (set, context) = (sanitised::registry(), ToolContext::new());
    let schema = set.definition(name()).unwrap().parameter_schema.to_string();
    println!(
        "{} tools, schema of {} bytes: {schema}",
        set.len(),
        schema.len()
    );
    time!(
        "llm-tool",
        set.dispatch_str(name(), arguments(), &context)
            .await
            .unwrap()
            .into_content()
    );
    let set = raw::registry().with_output_floor(OutputSanitization::None);
    time!(
        "llm-tool, raw",
        set.dispatch_str(name(), arguments(), &context)
            .await
            .unwrap()
            .into_content()
    );
}
