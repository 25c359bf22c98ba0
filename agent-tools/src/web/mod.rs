//! Searching and reading the web: [`search_web`], [`fetch_url`] and [`scrape_structured`].
//!
//! ```
//! use agent_tools::http::Guard;
//! use agent_tools::web::{self, Search, Web};
//!
//! let guard = Guard::new().allow_domain("rust-lang.org")?;
//! let tools = web::tools(Web::new().guard(guard).search(Search::brave("key")));
//! # Ok::<(), agent_tools::http::InvalidSetting>(())
//! ```

mod fetch;
mod html;
mod pages;
mod scrape;
mod search;

use std::sync::Arc;
use std::time::Duration;

use agent_core::{ToolError, ToolSet, tool_set};

use crate::http::{Guard, Reply, Request};

pub use fetch::fetch_url;
pub use scrape::scrape_structured;
pub use search::{Search, search_web};

const ACCEPT: &str = "text/html, application/xhtml+xml, */*;q=0.8";

/// The state of the web tools: what they may reach, and who answers searches.
#[derive(Clone, Debug)]
pub struct Web {
    guard: Guard,
    search: Search,
    timeout: Duration,
    page_bytes: usize,
    recent: Arc<pages::Recent>,
}

impl Default for Web {
    fn default() -> Self {
        Self::new()
    }
}

impl Web {
    /// Public addresses only, and Tavily's keyless search.
    pub fn new() -> Self {
        Self {
            guard: Guard::new(),
            search: Search::tavily_keyless(),
            timeout: Duration::from_secs(30),
            page_bytes: 40_000,
            recent: Arc::default(),
        }
    }

    /// The rules for the URLs that the model chooses.
    pub fn guard(mut self, guard: Guard) -> Self {
        self.guard = guard;
        // What was fetched under other rules must not be served under these.
        self.recent = Arc::default();
        self
    }

    /// The search provider.
    pub fn search(mut self, search: Search) -> Self {
        self.search = search;
        self
    }

    /// The time for one download, redirects included. Default: 30 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How much text one call of [`fetch_url`] returns. Default: 40,000 bytes. It is kept between
    /// 100 and 90,000, so that the note about the next page fits into a result.
    pub fn page_bytes(mut self, page_bytes: usize) -> Self {
        self.page_bytes = page_bytes.clamp(100, 90_000);
        self
    }

    /// Downloads `url` and, if the status is a success, runs `read` on the blocking pool.
    async fn download<T: Send + 'static>(
        &self,
        url: &str,
        read: impl FnOnce(Reply) -> Result<T, ToolError> + Send + 'static,
    ) -> Result<T, ToolError> {
        let request = Request::get(Guard::parse_url(url)?).header("accept", ACCEPT);
        let reply = self.guard.send(request, self.timeout).await?;
        tokio::task::spawn_blocking(move || {
            if reply.status.is_success() {
                reply.check_arrived()?;
                read(reply)
            } else {
                Err(fetch::status_error(reply))
            }
        })
        .await?
    }
}

/// The three web tools.
pub fn tools(web: Web) -> ToolSet {
    let web = Arc::new(web);
    tool_set![
        search_web(web.clone()),
        fetch_url(web.clone()),
        scrape_structured(web)
    ]
}
