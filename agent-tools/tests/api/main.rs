//! The API tools, against loopback servers.
#![cfg(feature = "api")]

mod exchange;
mod rest;
#[path = "../support/mod.rs"]
mod support;
mod weather;
