//! `send_email` against a scripted SMTP server.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use agent_tools::communication::Mailer;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::support::assert_has;
use crate::{mailer, send};

const HANG_UP: &str = "hang up";
const SILENCE: &str = "silence";

struct Smtp {
    url: String,
    lines: Arc<Mutex<Vec<String>>>,
}

impl Smtp {
    /// Each `(line, reply)` replaces the usual reply to that line once.
    async fn start(script: &[(&'static str, &'static str)]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("smtp://{}?tls=none", listener.local_addr().unwrap());
        let lines = Arc::new(Mutex::new(Vec::new()));
        let (log, mut script) = (lines.clone(), script.to_vec());
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (reader, mut writer) = stream.into_split();
                let mut reader = BufReader::new(reader).lines();
                writer.write_all(b"220 mail.test\r\n").await.unwrap();
                let mut in_message = false;
                while let Ok(Some(line)) = reader.next_line().await {
                    log.lock().unwrap().push(line.clone());
                    if in_message && line != "." {
                        continue;
                    }
                    in_message = line == "DATA";
                    let reply = match script.iter().position(|(on, _)| *on == line) {
                        Some(index) => script.remove(index).1,
                        None if in_message => "354 Go on",
                        None => "250 OK",
                    };
                    match reply {
                        HANG_UP => break,
                        SILENCE => {}
                        _ => drop(writer.write_all(format!("{reply}\r\n").as_bytes()).await),
                    }
                }
            }
        });
        Self { url, lines }
    }

    fn seen(&self, start: &str) -> Vec<String> {
        let lines = self.lines.lock().unwrap();
        lines
            .iter()
            .filter(|l| l.starts_with(start))
            .cloned()
            .collect()
    }
}

#[tokio::test]
async fn the_envelope_holds_to_and_cc_once_each() {
    let server = Smtp::start(&[]).await;
    let mailer = mailer(&server.url)
        .allow_recipient("eva@bücher.example")
        .unwrap();
    let mail = json!({
        "to": ["\"Lee, Ann\" <ann@EXAMPLE.com>", " ann@example.com"],
        "cc": ["Eva@Bücher.example", "ann@example.com"],
    });
    let text = send(&mailer, mail).await.unwrap();
    assert_has(&text, "to ann@example.com (cc Eva@xn--bcher-kva.example)");
    assert_eq!(
        server.seen("RCPT"),
        [
            "RCPT TO:<ann@example.com>",
            "RCPT TO:<Eva@xn--bcher-kva.example>"
        ]
    );
    assert_eq!(server.seen("MAIL"), ["MAIL FROM:<bot@example.com>"]);
}

#[tokio::test]
async fn a_bad_or_forbidden_address_stops_the_mail_before_connecting() {
    let server = Smtp::start(&[]).await;
    let mailer = mailer(&server.url);
    for (address, reason) in [
        ("bob", "not a mail address"),
        ("=?utf-8?q?a=0A?= <a@example.com>", "not a mail address"),
        ("", "not a mail address"),
        ("a@example.com, b@example.com", "not a mail address"),
        ("a@example.com\r\nBcc: b@other.test", "not a mail address"),
        (
            "\"A\r\nBcc: b@other.test\" <a@example.com>",
            "not a mail address",
        ),
        ("b%other.test@example.com", "not a mail address"),
        ("\"b@other.test\"@example.com", "not a mail address"),
        ("b@other.test", "not among the allowed"),
        ("b@notexample.com", "not among the allowed"),
        ("b@sub.example.com", "not among the allowed"),
        ("b@example.com.other.test", "not among the allowed"),
        ("\"a@example.com\" <b@other.test>", "not among the allowed"),
    ] {
        for field in ["to", "cc"] {
            let mail = json!({ field: ["ann@example.com", address, "eva@example.com"] });
            assert_has(&send(&mailer, mail).await.unwrap_err(), reason);
        }
    }
    let closed = Mailer::new(&server.url, "bot@example.com").unwrap();
    assert_has(
        &send(&closed, json!({})).await.unwrap_err(),
        "no recipient has been allowed",
    );
    let crowd = json!({ "cc": vec!["a@example.com"; 100] });
    assert_has(&send(&mailer, crowd).await.unwrap_err(), "100 addresses");
    for subject in [
        "a\r\nBcc: b@other.test",
        "a\nb",
        "a\rb",
        "a\u{2028}b",
        "a\0",
    ] {
        let error = send(&mailer, json!({ "subject": subject }))
            .await
            .unwrap_err();
        assert_has(&error, "one line");
    }
    assert!(server.seen("").is_empty());
}

#[tokio::test]
async fn a_mail_that_may_have_gone_out_is_not_repeated() {
    for ending in [HANG_UP, SILENCE, "nonsense"] {
        let server = Smtp::start(&[(".", ending)]).await;
        let mailer = mailer(&server.url).timeout(Duration::from_secs(1));
        assert_has(
            &send(&mailer, json!({})).await.unwrap_err(),
            "outcome is unknown",
        );
        assert_eq!(server.seen("DATA").len(), 1);
    }
}

#[tokio::test]
async fn a_connection_lost_after_acceptance_is_a_success() {
    let server = Smtp::start(&[("QUIT", HANG_UP)]).await;
    send(&mailer(&server.url), json!({})).await.unwrap();
    assert_eq!(server.seen("DATA").len(), 1);
}

#[tokio::test]
async fn passing_failures_before_the_message_are_retried() {
    let recipient = "RCPT TO:<ann@example.com>";
    let server = Smtp::start(&[(recipient, "451 Later"), (recipient, HANG_UP)]).await;
    send(&mailer(&server.url), json!({})).await.unwrap();
    assert_eq!(
        (server.seen("RCPT").len(), server.seen("DATA").len()),
        (3, 1)
    );
}

#[tokio::test]
async fn refusals_are_final_and_name_their_cause() {
    let script = [
        ("RCPT TO:<bob@example.com>", "550 No such user"),
        (".", "552 Too large"),
    ];
    let server = Smtp::start(&script).await;
    let mailer = mailer(&server.url);
    let error = send(&mailer, json!({ "cc": ["bob@example.com"] }))
        .await
        .unwrap_err();
    for part in ["Nothing was sent", "bob@example.com", "No such user"] {
        assert_has(&error, part);
    }
    let error = send(&mailer, json!({ "to": ["zoë@example.com"] }))
        .await
        .unwrap_err();
    assert_has(&error, "SMTPUTF8");
    assert!(server.seen("DATA").is_empty());
    assert_has(&send(&mailer, json!({})).await.unwrap_err(), "Too large");
    assert_eq!(server.seen("DATA").len(), 1);
}

#[tokio::test]
async fn plain_text_is_never_a_fallback() {
    let server = Smtp::start(&[]).await;
    let url = server
        .url
        .replace("?tls=none", "")
        .replace("//", "//ann:secret@");
    assert_has(
        &send(&mailer(&url), json!({})).await.unwrap_err(),
        "STARTTLS",
    );
    assert_eq!(server.seen(""), server.seen("EHLO"));
}

#[test]
fn bad_settings_are_refused_without_quoting_the_password() {
    for url in [
        "mail.test",
        "https://ann:hunter2@mail.test",
        "smtp://ann:hunter2@mail.test?tls=opportunistic",
        "smtp://ann:12#hunter2@mail.test",
        "smtp://ann:12/hunter2@mail.test",
        "smtps://hunter2@mail.test",
    ] {
        let error = Mailer::new(url, "bot@example.com").unwrap_err().to_string();
        assert!(
            error.contains("SMTP URL") && !error.contains("hunter2"),
            "{error}"
        );
    }
    for rule in ["example.com", "@", "*@example.com", "@*.example.com", ""] {
        assert!(
            mailer("smtps://mail.test").allow_recipient(rule).is_err(),
            "{rule}"
        );
    }
}
