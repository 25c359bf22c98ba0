//! The API tools, against loopback servers.
#![cfg(feature = "api")]

mod rest;
#[path = "../support/mod.rs"]
mod support;
