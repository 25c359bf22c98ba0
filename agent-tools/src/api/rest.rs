//! The `call_rest_api` tool.

use std::collections::BTreeMap;
use std::time::Duration;

use agent_core::{ToolError, tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;
use url::Origin;

use crate::http::{Guard, InvalidSetting, Kind, Reply, Request, Secret, Url, clip};

const MAX_BODY_BYTES: usize = 50_000;
const MAX_HEADERS_SHOWN: usize = 20;
const MAX_HEADER_BYTES: usize = 1_500;
const FORM: &str = "application/x-www-form-urlencoded";

/// Headers that decide where a request goes, how it is framed or which method it has.
const RESERVED_HEADERS: &[&str] = &[
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "forwarded",
    "host",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "x-forwarded-host",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
];
/// A reply's header is shown if its name holds one of these. Cookies never are.
const USEFUL_HEADERS: &[&str] = &[
    "allow",
    "content-range",
    "content-type",
    "cursor",
    "etag",
    "last-modified",
    "limit",
    "link",
    "location",
    "page",
    "request-id",
    "retry-after",
    "total",
    "www-authenticate",
];

/// The state of [`call_rest_api`]: what it may reach, and the credentials that it adds.
///
/// A credential goes to exactly one origin (scheme, host and port) and never follows a redirect
/// away from it. A private origin must also be allowed in the [`Guard`].
///
/// ```
/// use agent_tools::api::{Credential, Rest};
///
/// let rest = Rest::new().credential("https://api.github.com", Credential::bearer("token"))?;
/// # Ok::<(), agent_tools::http::InvalidSetting>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Rest {
    guard: Guard,
    credentials: Vec<(Origin, Credential)>,
}

/// How a request proves who sends it.
#[derive(Clone, Debug)]
pub struct Credential {
    place: Place,
    secret: Secret,
}

#[derive(Clone, Debug)]
enum Place {
    Bearer,
    Basic(Secret),
    Header(String),
    Query(String),
}

impl Credential {
    /// `Authorization: Bearer TOKEN`.
    pub fn bearer(token: impl Into<String>) -> Self {
        Self {
            place: Place::Bearer,
            secret: Secret::new(token),
        }
    }

    /// HTTP Basic authentication.
    pub fn basic(user: impl Into<String>, password: impl Into<String>) -> Self {
        Self {
            place: Place::Basic(Secret::new(user)),
            secret: Secret::new(password),
        }
    }

    /// A header such as `X-Api-Key`.
    pub fn header(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            place: Place::Header(name.into()),
            secret: Secret::new(value),
        }
    }

    /// A query parameter such as `api_key`.
    pub fn query(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            place: Place::Query(name.into()),
            secret: Secret::new(value),
        }
    }

    fn add_to(&self, request: Request) -> Request {
        let secret = &self.secret;
        match &self.place {
            Place::Bearer => request.bearer(secret),
            Place::Basic(user) => request.basic(user.expose(), secret),
            Place::Header(name) => request.secret_header(name, secret),
            Place::Query(name) => request.secret_query(name, secret),
        }
    }
}

impl Rest {
    /// Public addresses only, and no credentials.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rules for the URLs that the model chooses.
    pub fn guard(mut self, guard: Guard) -> Self {
        self.guard = guard;
        self
    }

    /// Adds `credential` to every request for `origin`, such as `https://api.example.com`.
    /// An origin may have several.
    pub fn credential(
        mut self,
        origin: &str,
        credential: Credential,
    ) -> Result<Self, InvalidSetting> {
        let url = Url::parse(origin).ok().filter(|url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str() == url.origin().ascii_serialization() + "/"
        });
        let Some(url) = url else {
            return Err(InvalidSetting(
                "a credential's origin must be a scheme, a host and perhaps a port, with no path, such \
                 as https://api.example.com"
                    .into(),
            ));
        };
        self.credentials.push((url.origin(), credential));
        Ok(self)
    }

    fn authorize(&self, mut request: Request, url: &Url) -> Request {
        for (origin, credential) in &self.credentials {
            request = if *origin == url.origin() {
                credential.add_to(request)
            } else {
                request.hide(&credential.secret)
            };
        }
        request
    }
}

/// The method of a call to [`call_rest_api`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[schemars(description = "")]
#[allow(
    missing_docs,
    reason = "doc comments would turn the schema's enum into a oneOf"
)]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

/// A JSON object as the model wrote it, so that every digit and the order of keys are kept.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct JsonBody(#[schemars(with = "serde_json::Map<String, serde_json::Value>")] Box<RawValue>);

/// Sends an HTTP request to a REST API and returns the status, the main headers and the body.
/// Credentials that the user configured for the API are added for you; do not supply them.
#[tool(exclusive, timeout = "10m")]
pub async fn call_rest_api(
    #[state] rest: &Rest,
    /// The full http or https URL, with any query.
    url: &str,
    /// The HTTP method.
    #[arg(default = Method::Get)]
    method: Method,
    /// Request headers, by name.
    headers: Option<BTreeMap<String, String>>,
    /// The request body. It is sent as JSON, or as a form if the Content-Type header is
    /// application/x-www-form-urlencoded.
    body: Option<JsonBody>,
    /// How long to wait for the whole reply.
    #[arg(default = 30, min = 1, max = 300)]
    timeout_seconds: u64,
) -> Result<String, ToolError> {
    let url = Guard::parse_url(url)?;
    let request = build(method, url.clone(), &headers.unwrap_or_default(), body)?;
    let request = rest.authorize(request, &url);
    let reply = rest
        .guard
        .send(request, Duration::from_secs(timeout_seconds))
        .await?;
    tokio::task::spawn_blocking(move || report(&reply, method)).await?
}

fn build(
    method: Method,
    url: Url,
    headers: &BTreeMap<String, String>,
    body: Option<JsonBody>,
) -> Result<Request, ToolError> {
    let verb = match method {
        Method::Get => reqwest::Method::GET,
        Method::Post => reqwest::Method::POST,
        Method::Put => reqwest::Method::PUT,
        Method::Patch => reqwest::Method::PATCH,
        Method::Delete => reqwest::Method::DELETE,
    };
    let mut request = Request::new(verb, url).header("accept", "application/json, */*;q=0.8");
    let is_form = headers.iter().any(|(name, value)| {
        name.eq_ignore_ascii_case("content-type")
            && value.trim().to_ascii_lowercase().starts_with(FORM)
    });
    let is_empty = |json: &RawValue| json.get().trim_matches(['{', '}', ' ', '\n']).is_empty();
    request = match body {
        // Many servers refuse a GET with a body, and `{}` there means "none".
        Some(JsonBody(json)) if method == Method::Get && is_empty(&json) => request,
        Some(JsonBody(json)) if is_form => request.body(FORM, form(&json)?),
        Some(JsonBody(json)) => request.body("application/json", json.get().to_owned()),
        // Without a length, some servers answer 411.
        None if matches!(method, Method::Post | Method::Put | Method::Patch) => {
            request.header("content-length", "0")
        }
        None => request,
    };
    for (name, value) in headers {
        if RESERVED_HEADERS
            .iter()
            .any(|reserved| reserved.eq_ignore_ascii_case(name))
        {
            return Err(format!("the header {name} cannot be set; leave it out").into());
        }
        request = request.header(name, value);
    }
    Ok(request)
}

/// A list repeats its name, and null is left out.
fn form(json: &RawValue) -> Result<String, ToolError> {
    let mut form = url::form_urlencoded::Serializer::new(String::new());
    for (name, field) in serde_json::from_str::<BTreeMap<String, &RawValue>>(json.get())? {
        for value in serde_json::from_str(field.get()).unwrap_or(vec![field]) {
            match value.get().as_bytes().first() {
                Some(b'{' | b'[') => {
                    return Err(format!("a form cannot hold the nested value {name:?}; use flat names such as \"{name}[key]\"").into());
                }
                Some(b'n') => continue,
                Some(b'"') => {
                    form.append_pair(&name, &serde_json::from_str::<String>(value.get())?)
                }
                _ => form.append_pair(&name, value.get()),
            };
        }
    }
    Ok(form.finish())
}

/// The reply as text; an error from status 400 on. Secrets are hidden before anything is cut,
/// so that no part of one is left.
fn report(reply: &Reply, method: Method) -> Result<String, ToolError> {
    let shown = |text: &str| clip(&reply.redact(text), MAX_HEADER_BYTES).into_owned();
    let mut lines = vec![match reply.status.canonical_reason() {
        Some(_) => format!("HTTP {}", reply.status),
        None => format!("HTTP {}", reply.status.as_u16()),
    }];
    if let Some(status) = reply.redirect {
        let how = if method == Method::Get || reply.method != reqwest::Method::GET {
            ""
        } else if status == reqwest::StatusCode::SEE_OTHER {
            ", and this is the reply to a GET there"
        } else {
            ", and this is the reply to a GET there. If the API has only moved, your request was \
             not carried out: check, then send it to the new URL"
        };
        lines.push(format!(
            "[The request was redirected (HTTP {status}) to {}{how}.]",
            shown(reply.url.as_str())
        ));
    }
    let useful = reply.headers.iter().filter(|(name, _)| {
        !name.as_str().starts_with("access-control-")
            && USEFUL_HEADERS
                .iter()
                .any(|word| name.as_str().contains(word))
    });
    for (name, value) in useful.take(MAX_HEADERS_SHOWN) {
        lines.push(shown(&format!(
            "{name}: {}",
            String::from_utf8_lossy(value.as_bytes())
        )));
    }
    if let Some(cut) = reply.cut {
        lines.push(format!("[The body is partial: {cut}.]"));
    }
    if method != Method::Get && reply.status.is_server_error() {
        lines.push(
            "[The outcome is unknown: the request may have taken effect. It was not repeated.]"
                .into(),
        );
    }
    let body = match reply.kind() {
        _ if reply.body.is_empty() => "[No body.]".into(),
        Kind::Html | Kind::Text => reply.redact(reply.text(|_| None)),
        Kind::Pdf | Kind::Binary => format!("[Binary content ({}), not shown.]", reply.describe()),
    };
    if body.len() > MAX_BODY_BYTES {
        lines.push(format!(
            "[The body is cut after {MAX_BODY_BYTES} of {} bytes. Ask the API for less, with its paging or filters.]",
            body.len()
        ));
    }
    let text = format!("{}\n\n{}", lines.join("\n"), clip(&body, MAX_BODY_BYTES));
    if reply.status.as_u16() >= 400 {
        Err(reply.error(text))
    } else {
        Ok(text)
    }
}
