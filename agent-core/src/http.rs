//! What the HTTP clients for the API and for MCP servers have in common.

use reqwest::{ClientBuilder, Url};
use std::net::IpAddr;

/// A client that will talk to this URL's origin and no other.
pub(crate) fn client_for(url: &Url) -> ClientBuilder {
    let builder = reqwest::Client::builder();
    let host = url.host_str().unwrap_or("").trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    match is_loopback && url.scheme() == "http" {
        // A proxy would see credentials in plain text, and no certificate will be needed.
        true => builder.no_proxy().tls_certs_only([]),
        false => builder,
    }
}
