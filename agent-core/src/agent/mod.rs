//! The loop: asks the model, runs its calls, and answers them, until it has finished.

mod answer;
mod batch;
mod choice;
mod config;
mod conversation;
mod drive;
mod events;
mod hook;
mod options;
mod outcome;
mod request;
mod run;
mod trace;

pub use choice::ToolChoice;
pub use config::Agent;
pub use conversation::{Conversation, ConversationError};
pub use events::{Event, EventStream};
pub use hook::{Decision, ToolCall};
pub use options::{Cache, Effort, Thinking};
pub use outcome::{Reply, RunError, RunErrorKind};
pub use run::Run;

type BoxFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;
