//! The client for URLs that the model chooses.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, LOCATION};
use reqwest::{Method, Response, StatusCode, Url};
use tokio::time::Instant;
use url::Host;

use super::address::{NotPublic, is_public};
use super::approval::Approval;
use super::secret::redact;
use super::transport::{self, Route, Transport, authority};
use super::{Failure, InvalidSetting, Reply, Request};

const MAX_REDIRECTS: usize = 10;
const MAX_URL_BYTES: usize = 16 << 10;

/// Where the model may send requests, and how much it may download.
///
/// By default: http and https, public addresses only, 10 redirects and 32 MiB after
/// decompression. The rules apply to every redirect and to the address that is really dialled.
/// Proxies named in the environment are not used. Clones share connections and approvals.
///
/// ```
/// use agent_tools::http::Guard;
///
/// let guard = Guard::new().allow_host("localhost:8080")?.allow_domain("rust-lang.org")?;
/// # Ok::<(), agent_tools::http::InvalidSetting>(())
/// ```
#[derive(Clone)]
pub struct Guard {
    hosts: Vec<(Host, Option<u16>)>,
    domains: Vec<String>,
    approval: Option<Arc<Approval>>,
    max_bytes: usize,
    transport: Transport,
}

impl Default for Guard {
    fn default() -> Self {
        Self::new()
    }
}

impl Guard {
    /// A guard that allows every public address and no other.
    pub fn new() -> Self {
        Self {
            hosts: Vec::new(),
            domains: Vec::new(),
            approval: None,
            max_bytes: 32 << 20,
            transport: Transport::default(),
        }
    }

    /// Allows `HOST` (every port) or `HOST:PORT`, even if its address is private.
    ///
    /// It is matched as written in the URL: `localhost` does not allow `127.0.0.1`.
    pub fn allow_host(mut self, host: &str) -> Result<Self, InvalidSetting> {
        let invalid = || {
            InvalidSetting(format!(
                "{host:?} is not HOST or HOST:PORT, such as wiki.internal, 10.0.0.5:8080 or [::1]:80"
            ))
        };
        let (name, port) = match host.trim().rsplit_once(':') {
            Some((name, port)) if !port.ends_with(']') => {
                (name, Some(port.parse().map_err(|_| invalid())?))
            }
            _ => (host.trim(), None),
        };
        self.hosts
            .push((parse_host(name).ok_or_else(invalid)?, port));
        Ok(self)
    }

    /// Allows a domain and its subdomains. Once one is given, every other public host is refused.
    pub fn allow_domain(mut self, domain: &str) -> Result<Self, InvalidSetting> {
        let Some(Host::Domain(name)) = parse_host(domain.trim()) else {
            return Err(InvalidSetting(format!(
                "{domain:?} is not a domain such as example.com (which covers its subdomains)"
            )));
        };
        self.domains.push(name);
        Ok(self)
    }

    /// Asks `approve` before the first request to each host, redirects included, and before its
    /// name is looked up. A yes is remembered. Hosts and domains that you allowed are not asked
    /// about, and a yes never opens a private address.
    ///
    /// Questions come one at a time, and the wait does not count towards a download's time limit.
    pub fn approve_with<F>(mut self, approve: impl Fn(Url) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = bool> + Send + 'static,
    {
        self.approval = Some(Arc::new(Approval::new(approve)));
        self
    }

    /// The most bytes read of one reply, after decompression.
    pub fn max_bytes(mut self, max_bytes: usize) -> Self {
        self.max_bytes = max_bytes;
        self
    }

    /// Parses a URL that the model wrote.
    pub(crate) fn parse_url(text: &str) -> Result<Url, Failure> {
        if text.len() > MAX_URL_BYTES {
            let message = format!("the URL is longer than {MAX_URL_BYTES} bytes");
            return Err(Failure::refused(message));
        }
        Url::parse(text).map_err(|error| {
            Failure::refused(format!(
                "the URL is not valid ({error}); give a full one, such as https://example.com/page"
            ))
        })
    }

    /// Sends the request and follows its redirects, all within `timeout`. Any status is `Ok`.
    pub(crate) async fn send(
        &self,
        mut request: Request,
        timeout: Duration,
    ) -> Result<Reply, Failure> {
        let mut deadline = transport::deadline_after(timeout);
        let mut first_status = None;
        for _ in 0..=MAX_REDIRECTS {
            let started = self.start(&request, &mut deadline).await;
            let response = started.map_err(|failure| match first_status {
                Some(status) => after_redirect(failure, status, &request),
                None => failure,
            })?;
            let Some(target) = redirect_target(&response, &request.url) else {
                let mut reply = transport::read(response, request, self.max_bytes, deadline).await;
                reply.redirect = first_status;
                return Ok(reply);
            };
            let status = *first_status.get_or_insert(response.status());
            // A server that keeps the query when it redirects would pass on a key in it.
            if target.origin() != request.url.origin()
                && redact(&request.secrets, target.as_str()) != target.as_str()
            {
                let failure =
                    Failure::refused("its target would take a credential to another origin");
                return Err(after_redirect(failure, status, &request));
            }
            redirect(&mut request, response.status(), target);
        }
        let failure = Failure::refused(format!("gave up after {MAX_REDIRECTS} redirects"));
        let status = first_status.unwrap_or_default();
        Err(after_redirect(failure, status, &request))
    }

    async fn start(&self, request: &Request, deadline: &mut Instant) -> Result<Response, Failure> {
        let route = self.route(&request.url).map_err(Failure::refused)?;
        let listed = route == Route::Direct || !self.domains.is_empty();
        if let (Some(approval), false) = (&self.approval, listed) {
            let asked = Instant::now();
            let shown = Self::parse_url(&redact(&request.secrets, request.url.as_str()))?;
            if !approval.allows(&shown).await {
                let host = authority(&request.url);
                return Err(Failure::refused(format!(
                    "the user did not approve a request to {host}"
                )));
            }
            *deadline += asked.elapsed();
        }
        self.transport.start(route, request, *deadline).await
    }

    /// Applies the rules that need no lookup.
    fn route(&self, url: &Url) -> Result<Route, String> {
        let ("http" | "https", Some(host)) = (url.scheme(), url.host_str().and_then(parse_host))
        else {
            return Err("only http:// and https:// URLs with a valid host are allowed".into());
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err("a URL with a user name or password in it is not allowed".into());
        }
        let port = url.port_or_known_default();
        let mut hosts = self.hosts.iter();
        if hosts.any(|(name, only)| *name == host && (only.is_none() || *only == port)) {
            return Ok(Route::Direct);
        }
        // An address in the URL never reaches the resolver, so it is judged here.
        let public = match &host {
            Host::Ipv4(address) => is_public((*address).into()),
            Host::Ipv6(address) => is_public((*address).into()),
            Host::Domain(_) => true,
        };
        if !public {
            return Err(NotPublic::explain(&authority(url)));
        }
        let covered = |domain: &String| {
            matches!(&host, Host::Domain(name) if name
                .strip_suffix(domain)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
        };
        if self.domains.is_empty() || self.domains.iter().any(covered) {
            return Ok(Route::Public);
        }
        Err(format!(
            "{host} is not allowed; the allowed domains are {}",
            self.domains.join(", ")
        ))
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard")
            .field("hosts", &self.hosts)
            .field("domains", &self.domains)
            .field("asks", &self.approval.is_some())
            .field("max_bytes", &self.max_bytes)
            .finish_non_exhaustive()
    }
}

/// Lower case, Punycode and no final dot, so that equal hosts compare equal.
fn parse_host(name: &str) -> Option<Host> {
    if name.starts_with('.') || name.contains(['*', ',']) {
        return None;
    }
    Host::parse(name.strip_suffix('.').unwrap_or(name)).ok()
}

fn redirect_target(response: &Response, from: &Url) -> Option<Url> {
    if !matches!(response.status().as_u16(), 301..=303 | 307 | 308) {
        return None;
    }
    let location = response.headers().get(LOCATION)?;
    from.join(&String::from_utf8_lossy(location.as_bytes()))
        .ok()
}

/// Changes the request as the Fetch standard does, but lets no custom header cross origins.
fn redirect(request: &mut Request, status: StatusCode, target: Url) {
    let becomes_get = match status.as_u16() {
        301 | 302 => request.method == Method::POST,
        status => status == 303,
    };
    if becomes_get {
        request.method = Method::GET;
        request.body = None;
        request.headers.remove(CONTENT_LENGTH);
        request.headers.remove(CONTENT_TYPE);
    }
    if target.origin() != request.url.origin() {
        let kept = [ACCEPT, CONTENT_LENGTH, CONTENT_TYPE]
            .into_iter()
            .filter_map(|name| {
                let value = request.headers.get(&name).filter(|v| !v.is_sensitive())?;
                Some((name, value.clone()))
            });
        request.headers = HeaderMap::from_iter(kept);
        request.secret_pairs.clear();
    }
    request.url = target;
    request.apply_secret_pairs();
}

/// The first request did arrive, whatever became of the later one.
fn after_redirect(failure: Failure, status: StatusCode, request: &Request) -> Failure {
    let message = format!(
        "the server redirected (HTTP {status}), but {}",
        failure.message
    );
    Failure {
        message: redact(&request.secrets, message),
        maybe_sent: true,
        passing: failure.passing,
        repeatable: request.repeatable,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(guard: &Guard, url: &str) -> Option<Route> {
        guard.route(&url.parse().unwrap()).ok()
    }

    #[test]
    fn private_addresses_are_refused_in_every_spelling() {
        let hosts = "127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 127.0.0.1. 0 １２７.0.0.1
            %31%30.0.0.1 [::1] [::ffff:127.0.0.1] [::ffff:a00:1] [fe80::1] 169.254.0.1";
        for host in hosts.split_whitespace() {
            let url = format!("http://{host}/");
            assert_eq!(route(&Guard::new(), &url), None, "{host}");
        }
    }

    #[test]
    fn only_plain_http_urls_pass() {
        for url in [
            "file:///a",
            "ftp://a.test/",
            "data:,a",
            "http://u:p@a.test/",
        ] {
            assert_eq!(route(&Guard::new(), url), None, "{url}");
        }
        assert_eq!(route(&Guard::new(), "https://a.test/"), Some(Route::Public));
    }

    #[test]
    fn an_allowed_host_is_matched_with_its_port() {
        let mut guard = Guard::new();
        for host in ["10.0.0.5:80", "Wiki.Test", "[::1]:81", "[fd00::1]"] {
            guard = guard.allow_host(host).unwrap();
        }
        for (url, expected) in [
            ("http://10.0.0.5/", Some(Route::Direct)),
            ("https://10.0.0.5/", None),
            ("http://wiki.test.:9/", Some(Route::Direct)),
            ("http://a.wiki.test/", Some(Route::Public)),
            ("http://[::1]:81/", Some(Route::Direct)),
            ("http://[::1]:82/", None),
            ("http://[fd00::1]:82/", Some(Route::Direct)),
        ] {
            assert_eq!(route(&guard, url), expected, "{url}");
        }
    }

    #[test]
    fn a_domain_covers_its_subdomains_and_nothing_else() {
        let guard = Guard::new().allow_domain("Bücher.test").unwrap();
        for host in ["bücher.test", "a.BÜCHER.test.", "xn--bcher-kva.test"] {
            let url = format!("https://{host}/");
            assert_eq!(route(&guard, &url), Some(Route::Public), "{host}");
        }
        for host in ["axn--bcher-kva.test", "bücher.test.b.test", "11.0.0.1"] {
            assert_eq!(route(&guard, &format!("https://{host}/")), None, "{host}");
        }
    }

    #[test]
    fn settings_that_could_never_match_are_refused() {
        for text in [
            "",
            "http://a.test",
            "a.test/b",
            "*.a.test",
            ".a.test",
            "a:b",
            "::1",
            "a,b",
        ] {
            assert!(Guard::new().allow_host(text).is_err(), "{text}");
            assert!(Guard::new().allow_domain(text).is_err(), "{text}");
        }
    }
}
