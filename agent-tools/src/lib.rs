//! Ready-made tools for Claude, one module and one cargo feature a category.
//!
//! A tool gets its reach (a folder, a database, allowed hosts or recipients) from the state
//! that you bind to it, never from the model.

#[cfg(feature = "api")]
pub mod api;
#[cfg(feature = "code")]
pub mod code;
#[cfg(feature = "communication")]
pub mod communication;
#[cfg(feature = "database")]
pub mod database;
#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "http")]
pub mod http;
#[cfg(any(feature = "code", feature = "database", feature = "files"))]
mod result_size;
#[cfg(any(feature = "files", feature = "code"))]
mod root;
#[cfg(any(
    feature = "api",
    feature = "database",
    feature = "math",
    feature = "web"
))]
mod text;
#[cfg(feature = "web")]
pub mod web;

#[cfg(feature = "chart")]
pub mod chart;
#[cfg(feature = "math")]
pub mod math;
#[cfg(any(feature = "files", feature = "code"))]
pub use root::Root;
