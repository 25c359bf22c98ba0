//! The floor for dispatch: `serde_json::from_str` into a struct, then the call.
#![allow(dead_code)]
include!("../../../timing.rs");

#[derive(serde::Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Shipped,
    Delivered,
    Cancelled,
}

#[derive(serde::Deserialize)]
struct Search {
    customer_id: String,
    status_filter: Option<Status>,
    limit: Option<u32>,
}

async fn search(args: Search) -> String {
    format!("{}:{}", args.customer_id, args.limit.unwrap_or(20))
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    time!(
        "floor",
        search(serde_json::from_str(arguments()).unwrap()).await
    );
}
