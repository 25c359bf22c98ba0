//! `send_email` and its state.

mod smtp;

use std::time::Duration;

use agent_core::{ToolError, tool};
use base64::prelude::{BASE64_STANDARD, Engine};
use lettre::Message;
use lettre::address::Envelope;
use lettre::message::header::{self, ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Mailboxes};
use lettre::transport::smtp::client::Certificate;
use uuid::Uuid;

use self::smtp::{Server, not_sent};
use super::recipients::{self, AllowList, MAX_RECIPIENTS};
use super::{text, variable};
use crate::http::InvalidSetting;

const MAX_BODY_BYTES: usize = 10_000_000;
/// Under the tool's own time limit, which could not tell whether the mail had gone out.
const MAX_TIMEOUT: Duration = Duration::from_secs(50);

/// The SMTP server, the sender and the allowed recipients of [`send_email`].
#[derive(Clone, Debug)]
pub struct Mailer {
    server: Server,
    from: Mailbox,
    allowed: AllowList,
    timeout: Duration,
}

impl Mailer {
    /// Sends as `from` (`bot@example.com` or `Bot <bot@example.com>`), and to nobody until
    /// [`allow_recipient`](Self::allow_recipient) is called.
    ///
    /// | `url` | Connection | Default port |
    /// |---|---|---|
    /// | `smtps://USER:PASSWORD@HOST` | TLS | 465 |
    /// | `smtp://USER:PASSWORD@HOST` | STARTTLS, required | 587 |
    /// | `smtp://HOST?tls=none` | plain text | 25 |
    pub fn new(url: &str, from: &str) -> Result<Self, InvalidSetting> {
        Ok(Self {
            server: Server::parse(url).map_err(|forms| InvalidSetting(forms.into()))?,
            from: recipients::parse(from)
                .map_err(|problem| InvalidSetting(format!("the sender {problem}")))?,
            allowed: AllowList::default(),
            timeout: Duration::from_secs(30),
        })
    }

    /// [`new`](Self::new) with `SMTP_URL` and `SMTP_FROM`.
    pub fn from_env() -> Result<Self, InvalidSetting> {
        Self::new(&variable("SMTP_URL")?, &variable("SMTP_FROM")?)
    }

    /// Allows mail to `ann@example.com`, to `@example.com` (not its subdomains) or to `*` (anyone).
    pub fn allow_recipient(mut self, rule: &str) -> Result<Self, InvalidSetting> {
        self.allowed.add(rule).map_err(InvalidSetting)?;
        Ok(self)
    }

    /// Trusts the certificate authorities in `pem` as well as the system's.
    pub fn root_certificate(mut self, pem: &[u8]) -> Result<Self, InvalidSetting> {
        let certificate = Certificate::from_pem(pem).map_err(|error| {
            InvalidSetting(format!("the root certificate must be PEM: {error}"))
        })?;
        self.server.root_certificates.push(certificate);
        Ok(self)
    }

    /// Limits one session with the server. The default is 30 seconds and the most is 50.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout.min(MAX_TIMEOUT);
        self
    }
}

/// Sends one mail through the SMTP server of `mailer`.
#[tool(
    description = "Send an email from the user's configured address to recipients that the user \
        has allowed. It goes to all of the recipients or to none, and cannot be recalled. Returns \
        the recipients and the Message-ID.",
    exclusive
)]
pub async fn send_email(
    #[state] mailer: &Mailer,
    /// The recipients, one address an entry.
    #[arg(min = 1, max = 100)]
    to: &[String],
    /// The subject, on one line.
    #[arg(max = 900)]
    subject: &str,
    /// The text of the mail.
    body: &str,
    /// Who gets a copy, one address an entry.
    cc: Option<Vec<String>>,
    /// Whether the body is HTML rather than plain text.
    #[arg(default = false)]
    is_html: bool,
) -> Result<String, ToolError> {
    let cc = cc.unwrap_or_default();
    if to.len() + cc.len() > MAX_RECIPIENTS {
        return Err(not_sent(format!(
            "`to` and `cc` may hold {MAX_RECIPIENTS} addresses together"
        )));
    }
    if body.len() > MAX_BODY_BYTES {
        return Err(not_sent("the body is over the limit of 10 MB"));
    }
    if subject.contains(|c| text::is_control(c) || matches!(c, '\u{2028}' | '\u{2029}')) {
        return Err(not_sent(
            "the subject must be one line, without control characters",
        ));
    }
    let to = recipients::parse_all(to).map_err(not_sent)?;
    let mut cc = recipients::parse_all(&cc).map_err(not_sent)?;
    cc.retain(|copy| to.iter().all(|main| main.email != copy.email));
    let everyone = to.iter().chain(&cc);
    mailer.allowed.check(everyone.clone()).map_err(not_sent)?;

    let sender = &mailer.from.email;
    let id = format!("<{}@{}>", Uuid::new_v4().simple(), sender.domain());
    let mut summary = recipients::list(&to);
    // The envelope comes from the checked addresses, not from reading the headers back.
    let addresses = everyone.map(|mailbox| mailbox.email.clone()).collect();
    let mut builder = Message::builder()
        .envelope(Envelope::new(Some(sender.clone()), addresses).map_err(not_sent)?)
        .from(mailer.from.clone())
        .header(header::To::from(Mailboxes::from(to)))
        .raw_header(subject_header(subject))
        .message_id(Some(id.clone()))
        .header(if is_html {
            ContentType::TEXT_HTML
        } else {
            ContentType::TEXT_PLAIN
        });
    if !cc.is_empty() {
        summary = format!("{summary} (cc {})", recipients::list(&cc));
        builder = builder.header(header::Cc::from(Mailboxes::from(cc)));
    }
    let message = builder.body(text::clean(body)).map_err(not_sent)?;

    mailer
        .server
        .deliver(message.envelope(), &message.formatted(), mailer.timeout)
        .await?;
    Ok(format!(
        "The mail server accepted the mail for delivery to {summary}. Message-ID: {id}"
    ))
}

/// lettre passes on text that looks like an RFC 2047 word, and a reader would decode that to other
/// text, line breaks included. It also loses a run of spaces between two words that it encodes.
/// Such subjects are encoded whole.
fn subject_header(subject: &str) -> HeaderValue {
    /// Keeps the first line, with the header's name, within 76 characters.
    const WORD_BYTES: usize = 39;
    let name = HeaderName::new_from_ascii_str("Subject");
    if subject.is_ascii() && !subject.contains("=?") {
        return HeaderValue::new(name, subject.to_owned());
    }
    let (mut words, mut rest) = (Vec::new(), subject);
    while !rest.is_empty() {
        let (word, tail) = rest.split_at(rest.floor_char_boundary(WORD_BYTES));
        words.push(format!("=?utf-8?b?{}?=", BASE64_STANDARD.encode(word)));
        rest = tail;
    }
    HeaderValue::dangerous_new_pre_encoded(name, subject.to_owned(), words.join("\r\n "))
}
