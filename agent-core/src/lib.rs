//! Give Claude tools from Rust.
