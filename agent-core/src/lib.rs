//! Give Claude tools from Rust.

#[cfg(feature = "testing")]
pub mod testing;
