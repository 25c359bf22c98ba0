//! Events in Google Calendar, through `events.insert`.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use agent_core::ToolError;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::span::Span;
use super::{Event, Stored, not_created, unconfirmed};
use crate::communication::recipients::{self, AllowList};
use crate::http::{BaseUrl, InvalidSetting, Request, Secret, Service};

type PendingToken = Pin<Box<dyn Future<Output = Result<String, ToolError>> + Send>>;

/// A Google calendar and the way to get access tokens for it, which need the scope
/// `https://www.googleapis.com/auth/calendar.events`.
#[derive(Clone, Debug)]
pub struct Google {
    tokens: Tokens,
    calendar_id: String,
    base: BaseUrl,
    token_url: BaseUrl,
    service: Service,
}

#[derive(Clone)]
enum Tokens {
    Provider(Arc<dyn Fn() -> PendingToken + Send + Sync>),
    Refresh {
        client_id: String,
        client_secret: Secret,
        refresh_token: Secret,
    },
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[redacted]")
    }
}

impl Google {
    /// Trades an OAuth refresh token for a new access token before each event.
    pub fn refresh_token(client_id: &str, client_secret: &str, refresh_token: &str) -> Self {
        Self::new(Tokens::Refresh {
            client_id: client_id.trim().to_owned(),
            client_secret: Secret::new(client_secret.trim()),
            refresh_token: Secret::new(refresh_token.trim()),
        })
    }

    /// Asks `provider` for an access token before each event. The model reads its errors.
    pub fn token_provider<F>(provider: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, ToolError>> + Send + 'static,
    {
        Self::new(Tokens::Provider(Arc::new(move || Box::pin(provider()))))
    }

    /// Replaces `primary`.
    pub fn calendar_id(mut self, id: impl Into<String>) -> Self {
        self.calendar_id = id.into();
        self
    }

    /// Replaces `https://www.googleapis.com/calendar/v3`.
    pub fn base_url(mut self, base_url: &str) -> Result<Self, InvalidSetting> {
        self.base = BaseUrl::parse("the Google Calendar base URL", base_url)?;
        Ok(self)
    }

    /// Replaces `https://oauth2.googleapis.com/token`.
    pub fn token_url(mut self, url: &str) -> Result<Self, InvalidSetting> {
        self.token_url = BaseUrl::parse("the Google token URL", url)?;
        Ok(self)
    }

    fn new(tokens: Tokens) -> Self {
        Self {
            tokens,
            calendar_id: "primary".into(),
            base: BaseUrl::from_static("https://www.googleapis.com/calendar/v3"),
            token_url: BaseUrl::from_static("https://oauth2.googleapis.com/token"),
            service: Service::default(),
        }
    }

    pub(super) async fn store(
        &self,
        event: &Event<'_>,
        allowed: &AllowList,
    ) -> Result<Stored, ToolError> {
        // Even without a mail, Google shows the event in an attendee's own calendar.
        allowed.check(&event.attendees).map_err(not_created)?;
        let request = Request::post(self.base.join(&["calendars", &self.calendar_id, "events"]))
            .query("sendUpdates", "all")
            .bearer(&self.access_token().await?)
            .json(&resource(event));
        let reply = self.service.send(request).await?;
        let answer: Value = reply.json().unwrap_or_default();
        if reply.status.is_success() && answer["id"].is_string() {
            let link = answer["htmlLink"].as_str().unwrap_or(&event.id);
            let invited = recipients::list(&event.attendees);
            return Ok(Stored {
                place: format!("the Google calendar {:?}: {link:.500}", self.calendar_id),
                invitations: format!("Google was asked to invite {invited}."),
            });
        }
        let reason = answer["error"]["errors"][0]["reason"].as_str();
        let advice = match (reply.status.as_u16(), reason) {
            (403, Some("rateLimitExceeded" | "userRateLimitExceeded")) => {
                let message = "No event was created: Google's rate limit is reached. Try later.";
                return Err(reply.transient_error(message, None));
            }
            (401 | 403, _) => "The user must check the Google login and its scope.",
            (404, _) => "The user must check the calendar's id.",
            _ => "",
        };
        Err(unconfirmed(&reply, advice))
    }

    async fn access_token(&self) -> Result<Secret, ToolError> {
        let request = match &self.tokens {
            Tokens::Provider(provider) => return provider().await.map(Secret::new),
            Tokens::Refresh {
                client_id,
                client_secret,
                refresh_token,
            } => {
                let form = form_urlencoded::Serializer::new(String::new())
                    .append_pair("grant_type", "refresh_token")
                    .append_pair("client_id", client_id)
                    .append_pair("client_secret", client_secret.expose())
                    .append_pair("refresh_token", refresh_token.expose())
                    .finish();
                Request::post(self.token_url.join(&[]))
                    .body("application/x-www-form-urlencoded", form)
                    .hide(client_secret)
                    .hide(refresh_token)
                    .repeatable()
            }
        };
        let reply = self.service.send(request).await?;
        let answer: Value = reply.json().unwrap_or_default();
        answer["access_token"]
            .as_str()
            .map(Secret::new)
            .ok_or_else(|| {
                reply.error(format!(
                "No event was created: Google gave no access token ({} {:.100}). If this lasts, \
                 the user must sign in again.",
                reply.status,
                answer["error"].as_str().unwrap_or_default()
            ))
            })
    }
}

fn resource(event: &Event<'_>) -> Value {
    let (start, end) = match event.span {
        Span::Timed { start, end } => [start, end].map(|t| json!({ "dateTime": t.to_string() })),
        Span::AllDay {
            first, day_after, ..
        } => [first, day_after].map(|day| json!({ "date": day.to_string() })),
    }
    .into();
    // Google reads a description as HTML.
    let description = event.description.replace('&', "&amp;");
    let attendees = event
        .attendees
        .iter()
        .map(|a| json!({ "email": a.email.to_string() }));
    json!({
        "id": event.id,
        "summary": event.title,
        "description": description.replace('<', "&lt;").replace('>', "&gt;"),
        "start": start,
        "end": end,
        "attendees": attendees.collect::<Value>(),
    })
}
