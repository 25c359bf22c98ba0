//! One request, and what the layer must know about it: its secrets and whether it may be repeated.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};
use serde::Serialize;

use super::Secret;

/// A request under construction. A part that cannot be sent fails the request when it is sent.
pub(crate) struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Option<Bytes>,
    pub(super) secrets: Vec<Secret>,
    /// The query's credentials, which a redirect's target may lack.
    pub(super) secret_pairs: Vec<(String, Secret)>,
    pub(super) repeatable: bool,
    pub(super) fault: Option<String>,
}

impl Request {
    pub(crate) fn new(method: Method, url: Url) -> Self {
        Self {
            repeatable: method.is_safe(),
            secrets: Vec::new(),
            secret_pairs: Vec::new(),
            method,
            url,
            headers: HeaderMap::new(),
            body: None,
            fault: None,
        }
    }

    pub(crate) fn get(url: Url) -> Self {
        Self::new(Method::GET, url)
    }

    pub(crate) fn post(url: Url) -> Self {
        Self::new(Method::POST, url)
    }

    /// Declares that sending this twice does no harm, as for a search. A GET always is.
    pub(crate) fn repeatable(mut self) -> Self {
        self.repeatable = true;
        self
    }

    pub(crate) fn query(mut self, name: &str, value: &str) -> Self {
        self.url.query_pairs_mut().append_pair(name, value);
        self
    }

    /// Replaces any parameter of that name, and leaves the others as they were written.
    pub(crate) fn secret_query(mut self, name: &str, value: &Secret) -> Self {
        self.secret_pairs.push((name.to_owned(), value.clone()));
        self.apply_secret_pairs();
        self.hide(value)
    }

    pub(super) fn apply_secret_pairs(&mut self) {
        for (name, value) in &self.secret_pairs {
            let is_other = |pair: &&str| {
                let mut parsed = url::form_urlencoded::parse(pair.as_bytes());
                parsed.next().is_some_and(|(key, _)| key != **name)
            };
            let pairs = self.url.query().unwrap_or_default().split('&');
            let others = Vec::from_iter(pairs.filter(is_other)).join("&");
            self.url.set_query(Some(&others));
            self.url.query_pairs_mut().append_pair(name, value.expose());
        }
    }

    /// Moves the URL's login into a header, so that every spelling of it is hidden in a reply.
    pub(super) fn with_login_as_header(mut self) -> Self {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let user = decode(self.url.username());
        let password = decode(self.url.password().unwrap_or_default());
        let _ = (self.url.set_username(""), self.url.set_password(None));
        if (user.is_empty() && password.is_empty()) || self.headers.contains_key(AUTHORIZATION) {
            return self;
        }
        self.basic(&user, &Secret::new(password))
    }

    /// Sets a header, replacing an earlier one of that name.
    pub(crate) fn header(self, name: &str, value: &str) -> Self {
        self.set_header(name, value, false)
    }

    pub(crate) fn secret_header(self, name: &str, value: &Secret) -> Self {
        self.hide(value).set_header(name, value.expose(), true)
    }

    pub(crate) fn bearer(self, token: &Secret) -> Self {
        let value = format!("Bearer {}", token.expose().trim());
        self.hide(token).set_header("authorization", &value, true)
    }

    pub(crate) fn basic(self, user: &str, password: &Secret) -> Self {
        let encoded = BASE64_STANDARD.encode(format!("{user}:{}", password.expose()));
        // Some services take their key as the user name, with no password.
        let key = match password.expose() {
            "" => &Secret::new(user),
            _ => password,
        };
        self.hide(key)
            .set_header("authorization", &format!("Basic {encoded}"), true)
            .hide(&Secret::new(encoded))
    }

    /// Names a secret that the reply must not show, such as one sent in the body.
    pub(crate) fn hide(mut self, secret: &Secret) -> Self {
        self.secrets.push(secret.clone());
        self
    }

    pub(crate) fn body(mut self, content_type: &str, body: impl Into<Bytes>) -> Self {
        self.body = Some(body.into());
        self.header("content-type", content_type)
    }

    pub(crate) fn json(self, body: &impl Serialize) -> Self {
        match serde_json::to_vec(body) {
            Ok(json) => self.body("application/json; charset=utf-8", json),
            Err(error) => self.fail(format!("the body cannot be written as JSON: {error}")),
        }
    }

    fn set_header(mut self, name: &str, value: &str, sensitive: bool) -> Self {
        let Ok(header) = HeaderName::try_from(name) else {
            return self.fail(format!("{name:?} is not a valid header name"));
        };
        let Ok(mut value) = HeaderValue::try_from(value.trim()) else {
            return self.fail(format!(
                "the value of the header {name} holds a line break or a control character"
            ));
        };
        value.set_sensitive(sensitive);
        self.headers.insert(header, value);
        self
    }

    fn fail(mut self, fault: String) -> Self {
        self.fault.get_or_insert(fault);
        self
    }
}
