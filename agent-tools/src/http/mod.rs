//! The HTTP layer under every network tool.
//!
//! A URL that the model chooses goes through a [`Guard`]. A base URL that you configure is
//! trusted, but its replies are bounded too, and its redirects are never followed.

// Each category uses a part of the layer.
#![cfg_attr(
    not(all(feature = "web", feature = "api", feature = "communication")),
    allow(dead_code, unused_imports)
)]

mod address;
mod approval;
mod body;
#[cfg(any(feature = "web", feature = "api"))]
mod content;
mod failure;
mod guard;
mod reply;
mod request;
mod secret;
mod service;
mod transport;

pub use guard::Guard;
pub use reqwest::Url;

pub(crate) use failure::Failure;
pub(crate) use reply::Reply;
pub(crate) use request::Request;
pub(crate) use secret::Secret;
pub(crate) use service::{BaseUrl, Service};
#[cfg(any(feature = "web", feature = "api"))]
pub(crate) use {crate::text::clip, content::Kind};

/// A setting that cannot be used. The message names it and never quotes a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidSetting(pub(crate) String);

impl std::fmt::Display for InvalidSetting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidSetting {}
