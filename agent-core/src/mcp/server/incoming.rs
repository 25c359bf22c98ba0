//! What is known of a call besides its arguments.

use hyper::http::request::Parts;
use std::fmt;

/// A call that is about to run, as the source of its `#[context]` values sees it.
pub struct Incoming<'a> {
    pub(super) tool: &'a str,
    pub(super) http: Option<&'a Parts>,
}

impl Incoming<'_> {
    /// The name of the tool.
    pub fn tool(&self) -> &str {
        self.tool
    }

    /// A header of the HTTP request. `None` on other transports.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.http?.headers.get(name)?.to_str().ok()
    }

    /// A value that middleware put in the HTTP request's extensions, such as the signed-in user.
    /// `None` on other transports.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.http?.extensions.get()
    }
}

impl fmt::Debug for Incoming<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Incoming")
            .field("tool", &self.tool)
            .finish_non_exhaustive()
    }
}
