//! One SMTP session, step by step, so that a failure says whether the mail can have gone out.

use std::fmt;
use std::time::Duration;

use agent_core::ToolError;
use lettre::address::Envelope;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, Certificate, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use percent_encoding::percent_decode_str;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Security {
    Tls,
    StartTls,
    PlainText,
}

#[derive(Clone)]
pub(super) struct Server {
    host: String,
    port: u16,
    security: Security,
    login: Option<Credentials>,
    pub(super) root_certificates: Vec<Certificate>,
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} ({:?})", self.host, self.port, self.security)
    }
}

impl Server {
    pub(super) fn parse(url: &str) -> Result<Self, &'static str> {
        // The URL holds the password, so the message does not quote it.
        const FORMS: &str = "the SMTP URL must be smtps://USER:PASSWORD@HOST[:PORT] (TLS), \
            smtp://USER:PASSWORD@HOST[:PORT] (STARTTLS) or smtp://HOST:PORT?tls=none (plain \
            text), with any of / ? # % in the login percent-encoded";
        let url = Url::parse(url.trim()).map_err(|_| FORMS)?;
        let (security, usual_port) = match (url.scheme(), url.query()) {
            ("smtps", None | Some("tls=required")) => (Security::Tls, 465),
            ("smtp", None | Some("tls=required")) => (Security::StartTls, 587),
            ("smtp", Some("tls=none")) => (Security::PlainText, 25),
            _ => return Err(FORMS),
        };
        if url.path().len() > 1 || url.fragment().is_some() {
            return Err(FORMS);
        }
        let decode = |text| percent_decode_str(text).decode_utf8().map_err(|_| FORMS);
        let login = match (url.username(), url.password()) {
            ("", None) => None,
            (user, Some(password)) => Some(Credentials::new(
                decode(user)?.into(),
                decode(password)?.into(),
            )),
            (_, None) => return Err(FORMS),
        };
        Ok(Self {
            host: url.host_str().ok_or(FORMS)?.trim_matches(['[', ']']).into(),
            port: url.port().unwrap_or(usual_port),
            security,
            login,
            root_certificates: Vec::new(),
        })
    }

    /// Hands the mail over, to all of its recipients or to none.
    pub(super) async fn deliver(
        &self,
        envelope: &Envelope,
        message: &[u8],
        limit: Duration,
    ) -> Result<(), ToolError> {
        let deadline = Instant::now() + limit;
        let prepare = async {
            let mut connection = self.connect().await?;
            announce(&mut connection, envelope, message).await?;
            Ok::<_, ToolError>(connection)
        };
        let mut connection = timeout_at(deadline, prepare).await.map_err(|_| {
            not_sent(format!(
                "the mail server at {self:?} did not answer within {limit:?}"
            ))
            .transient()
        })??;

        let cause = match timeout_at(deadline, connection.message(message)).await {
            Ok(Ok(reply)) if reply.has_code(250) => {
                // The mail is queued, whatever becomes of the goodbye.
                let _ = timeout(GOODBYE_TIMEOUT, connection.abort()).await;
                return Ok(());
            }
            Ok(Err(error)) if error.status().is_some() => {
                return Err(failed("handing over the message", &error));
            }
            Ok(Ok(reply)) => format!("unexpected reply {}", reply.code()),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no reply within {limit:?}"),
        };
        Err(ToolError::new(format!(
            "The outcome is unknown: the mail server did not confirm the mail ({cause}), but it \
             may have been sent. Do not send it again unless the user finds that it did not arrive."
        )))
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, ToolError> {
        let hello = ClientId::default();
        let tls = match self.security {
            Security::Tls => Some(self.tls().await?),
            Security::StartTls | Security::PlainText => None,
        };
        let address = (self.host.as_str(), self.port);
        let mut connection = AsyncSmtpConnection::connect_tokio1(address, None, &hello, tls, None)
            .await
            .map_err(|error| failed(format!("connecting to {self:?}"), &error))?;
        if self.security == Security::StartTls {
            if !connection.can_starttls() {
                return Err(not_sent(
                    "the mail server does not offer STARTTLS. To send in plain text, the user \
                     must add ?tls=none to the SMTP URL",
                ));
            }
            let upgrade = connection.starttls(self.tls().await?, &hello).await;
            upgrade.map_err(|error| failed("starting TLS", &error))?;
        }
        if let Some(login) = &self.login {
            let mechanisms = [Mechanism::Plain, Mechanism::Login];
            let reply = connection.auth(&mechanisms, login).await;
            reply.map_err(|error| failed("logging in as set in the SMTP URL", &error))?;
        }
        Ok(connection)
    }

    async fn tls(&self) -> Result<TlsParameters, ToolError> {
        let mut builder = TlsParameters::builder(self.host.clone());
        for certificate in &self.root_certificates {
            builder = builder.add_root_certificate(certificate.clone());
        }
        // Building reads the system's certificates from disk.
        tokio::task::spawn_blocking(|| builder.build_rustls())
            .await?
            .map_err(|error| not_sent(format!("TLS could not be set up: {error}")))
    }
}

/// Everything up to the server's go-ahead for the message. Nothing is delivered if this fails.
async fn announce(
    connection: &mut AsyncSmtpConnection,
    envelope: &Envelope,
    message: &[u8],
) -> Result<(), ToolError> {
    let mut options = Vec::new();
    // Only an address can be other than ASCII: the rest of the message is encoded.
    if !message.is_ascii() {
        let server = connection.server_info();
        if !server.supports_feature(Extension::SmtpUtfEight) {
            return Err(not_sent(
                "the mail server takes only ASCII before the @ of an address (it lacks SMTPUTF8)",
            ));
        }
        options.push(MailParameter::SmtpUtfEight);
        options.push(MailParameter::Body(MailBodyParameter::EightBitMime));
    }
    let sender = Mail::new(envelope.from().cloned(), options);
    let reply = connection.command(sender).await;
    reply.map_err(|error| failed("naming the sender", &error))?;
    for address in envelope.to() {
        let reply = connection.command(Rcpt::new(address.clone(), vec![])).await;
        reply.map_err(|error| failed(format!("naming the recipient {address}"), &error))?;
    }
    match connection.command(Data).await {
        Ok(reply) if reply.has_code(354) => Ok(()),
        Ok(reply) => Err(not_sent(format!("unexpected reply {}", reply.code()))),
        Err(error) => Err(failed("starting the message", &error)),
    }
}

pub(super) fn not_sent(reason: impl fmt::Display) -> ToolError {
    ToolError::new(format!("Nothing was sent to anyone: {reason}."))
}

/// A failure after which the server certainly holds no mail.
fn failed(step: impl fmt::Display, error: &Error) -> ToolError {
    let failure = not_sent(format!("{step} failed: {:.500}", error.to_string()));
    // rustls reports a refused certificate as invalid data on the socket.
    let bad_handshake = std::error::Error::source(error)
        .and_then(|source| source.downcast_ref::<std::io::Error>())
        .is_some_and(|source| source.kind() == std::io::ErrorKind::InvalidData);
    if error.is_permanent() || error.is_client() || error.is_tls() || bad_handshake {
        failure
    } else {
        failure.transient()
    }
}
