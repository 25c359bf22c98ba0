//! The agent loop against the scripted model, which also checks that every request is valid.

mod approval;
mod calls;
mod cancel;
mod choice;
mod cost;
mod events;
mod extract;
mod media;
mod server_tools;
mod spans;
mod stops;
mod stored;
mod support;
mod tool_changes;
