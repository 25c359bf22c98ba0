//! The Messages API: the client, and replies as they are on the wire. It runs no tools.
//!
//! An [`Agent`](crate::Agent) is the usual way in. For single requests:
//!
//! ```no_run
//! # use agent_core::{Client, serde_json::json};
//! # async fn ask() -> Result<(), agent_core::api::ApiError> {
//! let request = json!({
//!     "model": "claude-sonnet-5-6",
//!     "max_tokens": 4096,
//!     "messages": [{"role": "user", "content": "Hello"}],
//! });
//! println!("{}", Client::from_env()?.create(&request).await?.text());
//! # Ok(())
//! # }
//! ```

mod assemble;
mod block;
mod body;
mod builder;
mod client;
mod error;
mod fields;
mod message;
mod pump;
mod sse;
mod stream;
mod usage;

pub use block::Block;
pub use builder::ClientBuilder;
pub use client::Client;
pub use error::{ApiError, Rejection};
pub use fields::Fields;
pub use message::{Message, StopReason};
pub use stream::{MessageStream, StreamEvent};
pub use usage::{Prices, Usage};

pub(crate) use body::{Json, Outgoing};

#[cfg(test)]
mod tests;
