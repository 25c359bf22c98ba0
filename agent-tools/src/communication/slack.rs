//! `send_slack_message` and its state.

use agent_core::{ToolError, tool};
use serde::Deserialize;
use serde_json::json;

use super::variable;
use crate::http::{BaseUrl, InvalidSetting, Reply, Request, Secret, Service};

/// Slack's limit on `markdown_text`.
const MAX_CHARS: usize = 12_000;

/// The bot token and the allowed channels of [`send_slack_message`].
#[derive(Clone, Debug)]
pub struct Slack {
    token: Secret,
    base: BaseUrl,
    channels: Vec<String>,
    service: Service,
}

impl Slack {
    /// Posts with a bot token that has the scope `chat:write`, wherever the token may.
    pub fn new(token: impl Into<String>) -> Self {
        Self {
            token: Secret::new(token),
            base: BaseUrl::from_static("https://slack.com/api"),
            channels: Vec::new(),
            service: Service::default(),
        }
    }

    /// [`new`](Self::new) with `SLACK_BOT_TOKEN`, and `SLACK_BASE_URL` if that is set.
    pub fn from_env() -> Result<Self, InvalidSetting> {
        let slack = Self::new(variable("SLACK_BOT_TOKEN")?);
        match variable("SLACK_BASE_URL") {
            Ok(base_url) => slack.base_url(&base_url),
            Err(_) => Ok(slack),
        }
    }

    /// Replaces `https://slack.com/api`, to which `/chat.postMessage` is added.
    pub fn base_url(mut self, base_url: &str) -> Result<Self, InvalidSetting> {
        self.base = BaseUrl::parse("the Slack base URL", base_url)?;
        Ok(self)
    }

    /// Allows a channel name, a channel id or a user id, and from then on only those allowed.
    /// A name does not allow that channel's id, nor the id its name.
    pub fn allow_channel(mut self, channel: &str) -> Self {
        self.channels.push(canonical(channel));
        self
    }
}

/// Ids are in capitals and names never are, so a `#` tells `#C123` from the id `C123`.
fn canonical(channel: &str) -> String {
    let channel = channel.trim();
    if channel.starts_with(|c: char| c == '#' || c.is_ascii_uppercase()) {
        channel.to_owned()
    } else {
        format!("#{channel}")
    }
}

/// Posts a message to a Slack channel, user or thread. Mentions such as @channel stay plain text
/// and notify nobody. Returns the message's ts, with which you can reply in its thread.
#[tool(exclusive)]
pub async fn send_slack_message(
    #[state] slack: &Slack,
    /// A channel name such as #general, a channel id, or a user id for a direct message.
    #[arg(min = 1, max = 100)]
    channel: &str,
    /// The message, in Markdown.
    #[arg(min = 1, max = 12000)]
    text: &str,
    /// The ts of the message to reply to, as a string such as "1760000000.004200".
    thread_ts: Option<&str>,
) -> Result<String, ToolError> {
    if !slack.channels.is_empty() && !slack.channels.contains(&canonical(channel)) {
        return Err(not_posted(&format!(
            "the user has not allowed {channel:?}. The allowed channels are {}",
            slack.channels.join(", ")
        )));
    }
    if text.trim().is_empty() {
        return Err(not_posted("the text is blank"));
    }
    let text = disarm(text);
    let length = text.chars().count();
    if length > MAX_CHARS {
        return Err(not_posted(&format!(
            "once escaped, the text has {length} characters and Slack takes {MAX_CHARS}. Split it"
        )));
    }
    // Unfurling would make Slack fetch a URL that the model chose.
    let mut body = json!({
        "channel": channel.trim(),
        "markdown_text": text,
        "unfurl_links": false,
        "unfurl_media": false,
    });
    if let Some(ts) = thread_ts.filter(|ts| !ts.is_empty()) {
        // Given a ts that it does not know, Slack may post to the whole channel instead.
        if !is_ts(ts) {
            return Err(not_posted(
                "`thread_ts` must be a message's ts with all six decimals, such as \"1760000000.004200\"",
            ));
        }
        body["thread_ts"] = ts.into();
    }
    let request = Request::post(slack.base.join(&["chat.postMessage"]));
    let request = request.bearer(&slack.token).json(&body);
    outcome(&slack.service.send(request).await?, channel)
}

fn is_ts(text: &str) -> bool {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    text.split_once('.')
        .is_some_and(|(seconds, rest)| digits(seconds) && digits(rest) && rest.len() == 6)
}

/// `<` opens every control sequence of Slack's. `&` and `>` stay, since escaping them would break
/// link targets and quotations. An invisible word joiner keeps a bare `@here` from being linked.
fn disarm(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (index, c) in text.char_indices() {
        match c {
            '<' => safe.push_str("&lt;"),
            '@' if is_broadcast(&text[..index], &text[index + 1..]) => safe.push_str("@\u{2060}"),
            _ => safe.push(c),
        }
    }
    safe
}

/// Whether an `@` between these two calls on everyone, and is not part of an address or a URL.
fn is_broadcast(before: &str, after: &str) -> bool {
    let word = after.split(|c: char| !c.is_ascii_alphanumeric()).next();
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        && ["channel", "everyone", "group", "here"]
            .iter()
            .any(|name| word.is_some_and(|word| word.eq_ignore_ascii_case(name)))
}

#[derive(Deserialize)]
struct Answer {
    ok: bool,
    error: Option<String>,
    channel: Option<String>,
    ts: Option<String>,
}

fn outcome(reply: &Reply, channel: &str) -> Result<String, ToolError> {
    let status = reply.status;
    let unknown = |cause: &str| {
        ToolError::new(format!(
            "The outcome is unknown: Slack answered {cause}, and the message may have been posted. \
             Do not send it again unless the user finds that it is missing."
        ))
    };
    let code = match reply.json() {
        Some(Answer {
            ok: true,
            channel: id,
            ts: Some(ts),
            ..
        }) if status.is_success() => {
            let id = id
                .filter(|id| id != channel)
                .map(|id| format!(" ({id:.50})"));
            let id = id.unwrap_or_default();
            return Ok(format!("Posted to {channel}{id}. ts: {ts:.50}"));
        }
        Some(Answer {
            ok: false,
            error: Some(code),
            ..
        }) => format!("{:.100}", reply.redact(code)),
        _ => {
            let cause = format!("{status} {}", reply.excerpt());
            return Err(if status.is_success() || status.is_server_error() {
                unknown(cause.trim())
            } else {
                reply.error(format!("Nothing was posted: Slack answered {cause}"))
            });
        }
    };
    let advice = match code.as_str() {
        "internal_error" | "fatal_error" => return Err(unknown(&code)),
        // Slack gives `request_timeout` for a request that it did not receive whole.
        "ratelimited" | "rate_limited" | "service_unavailable" | "request_timeout" => {
            let message = format!("Nothing was posted: Slack answered {code}. Try again later.");
            return Err(reply.transient_error(message, None));
        }
        _ if status.is_server_error() => return Err(unknown(&code)),
        "channel_not_found" | "team_not_found" => {
            ". Check the name, or use an id: private channels and users have to be given by id"
        }
        "not_in_channel" => ". The user must invite the bot to the channel",
        "is_archived" => ". Choose another channel",
        "msg_blocks_too_long" | "msg_too_long" => ". Split the text",
        "cannot_reply_to_message" | "thread_not_found" => ". Check `thread_ts`, or leave it out",
        "missing_scope" | "no_permission" => ". The user must give the bot the scope chat:write",
        "not_authed" | "invalid_auth" | "token_expired" | "token_revoked" | "account_inactive" => {
            ". The user must set a valid bot token"
        }
        _ => "",
    };
    Err(reply.error(format!(
        "Nothing was posted: Slack answered {code}{advice}."
    )))
}

fn not_posted(reason: &str) -> ToolError {
    ToolError::new(format!("Nothing was posted: {reason}."))
}
