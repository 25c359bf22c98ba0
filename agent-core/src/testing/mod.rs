//! A scripted model, served over HTTP on loopback, for testing an agent without a key.
//!
//! A [`ScriptedModel`] answers each request with the next [`Step`]: a [`Reply`], an HTTP error, or
//! a closure over the [`Request`]. It first checks the request against the rules of the Messages
//! API (tool definitions, schemas, the pairing of calls and results, blank text, edited history,
//! cache markers, beta headers), so a test that passes has also sent valid requests.
//!
//! ```
//! use agent_core::testing::{Reply, Request, ScriptedModel, Step};
//! use serde_json::json;
//!
//! # #[tokio::main]
//! # async fn main() -> std::io::Result<()> {
//! let model = ScriptedModel::start([
//!     Step::error(529, "Overloaded"),
//!     Reply::call("weather", json!({"city": "Oslo"})).into(),
//!     Step::with(|request: &Request| Reply::text(&request.tool_results()[0].text)),
//! ])
//! .await?;
//! // Run the agent with `model.client()`, then look at `model.requests()`.
//! assert!(model.rejections().is_empty());
//! # Ok(())
//! # }
//! ```
//!
//! The rules come from the API's documentation and have not been compared with the live service.
//! They do not depend on the model's name, and token counts are estimates.

// Nothing here uses the crate's wire types, so that a mistake in those cannot hide itself.
mod history;
mod json;
mod model;
mod playback;
mod render;
mod reply;
mod request;
mod rules;
mod server;
mod signature;
mod step;
mod tokens;

pub use model::ScriptedModel;
pub use reply::Reply;
pub use request::{Request, SentResult};
pub use step::Step;
