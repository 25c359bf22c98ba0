//! aiosmtpd and Radicale, with what they received read back by Python's parsers.

use std::process::Command;

use agent_tools::communication::{Calendar, Mailer};
use serde_json::{Value, json};

use crate::support::assert_has;
use crate::{create, mailer, send};

fn variable(name: &str) -> String {
    std::env::var(name).expect("run this through tests/with-servers.sh")
}

fn mail_file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/{name}", variable("TEST_MAIL_DIR"))).unwrap()
}

async fn delivered(mailer: &Mailer, mail: Value) -> Value {
    let text = send(mailer, mail).await.unwrap();
    let id = text.rsplit_once('<').unwrap().1.trim_end_matches('>');
    serde_json::from_slice(&mail_file(&format!("{id}.json"))).unwrap()
}

#[tokio::test]
#[ignore = "needs tests/servers/mail.sh"]
async fn a_mail_reads_back_as_it_was_written() {
    let mailer = mailer(&format!(
        "smtp://127.0.0.1:{}?tls=none",
        variable("TEST_SMTP_PORT")
    ));
    for (subject, body) in [
        ("Café – plan".to_owned(), "One\n.\n..\nQUIT\n".to_owned()),
        ("회의 🙂 ".repeat(60) + "end", "é".repeat(5000) + "\n"),
        ("é  a😀   서울".into(), "Hello\n".into()),
        ("é =? 🙂".repeat(40), "Hello\n".into()),
        ("x".repeat(900), "x".repeat(5000) + "\n"),
        (
            "=?utf-8?q?a=0D=0ABcc:_b@other.test?=".into(),
            "a\r.\r\n".into(),
        ),
    ] {
        let mail = json!({
            "to": ["\"Lée, Ann\" <ann@example.com>", "zoë@example.com"], "cc": ["bob@example.com"],
            "subject": subject, "body": body,
        });
        let mail = delivered(&mailer, mail).await;
        assert_eq!(mail["headers"]["Subject"], subject);
        assert_eq!(
            mail["headers"]["To"],
            "\"Lée, Ann\" <ann@example.com>, zoë@example.com"
        );
        assert_eq!(
            mail["recipients"],
            json!(["ann@example.com", "zoë@example.com", "bob@example.com"])
        );
        let lines = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
        assert_eq!(lines(mail["body"].as_str().unwrap()), lines(&body));
        assert_eq!(mail["type"], "text/plain");
        let names = "Cc Content-Transfer-Encoding Content-Type Date From MIME-Version Message-ID Subject To";
        assert_eq!(mail["header_names"], names.split(' ').collect::<Value>());
    }
    assert_eq!(
        delivered(&mailer, json!({ "is_html": true })).await["type"],
        "text/html"
    );
}

#[tokio::test]
#[ignore = "needs tests/servers/mail.sh"]
async fn tls_checks_the_certificate_and_carries_the_login() {
    for (scheme, port) in [
        ("smtp", "TEST_SMTP_STARTTLS_PORT"),
        ("smtps", "TEST_SMTP_TLS_PORT"),
    ] {
        let url = format!(
            "{scheme}://ann%40example.com:p%2Fss%23word@127.0.0.1:{}",
            variable(port)
        );
        let trusting = |url: &str| {
            mailer(url)
                .root_certificate(&mail_file("authority.pem"))
                .unwrap()
        };
        let mail = delivered(&trusting(&url), json!({})).await;
        assert!(
            mail["encrypted"] == true && mail["logged_in"] == true,
            "{mail}"
        );

        assert_has(
            &send(&mailer(&url), json!({})).await.unwrap_err(),
            "certificate",
        );
        let error = send(&trusting(&url.replace("word", "wrong")), json!({}))
            .await
            .unwrap_err();
        assert!(error.contains("535") && !error.contains("wrong"), "{error}");
    }
}

const READ_EVENT: &str = r#"
import icalendar, json, sys
[event] = icalendar.Calendar.from_ical(sys.argv[1]).walk("VEVENT")
texts = [str(event[name]) for name in ("SUMMARY", "DESCRIPTION", "ATTENDEE")]
print(json.dumps([event.start.isoformat(), event.end.isoformat(), *texts]))
"#;

#[tokio::test]
#[ignore = "needs tests/servers/radicale.sh"]
async fn an_event_reads_back_from_radicale_and_from_a_file() {
    let collection = format!("{}/{}/", variable("TEST_CALDAV_URL"), fastrand::u64(..));
    let calendar = Calendar::caldav(&collection)
        .unwrap()
        .organizer("ann@example.com")
        .unwrap();
    let calendar = calendar.allow_recipient("*").unwrap();
    assert_has(
        &create(&calendar, json!({})).await.unwrap_err(),
        "names a calendar",
    );
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let made = http
        .request("MKCALENDAR".parse().unwrap(), &collection)
        .send()
        .await;
    assert_eq!(made.unwrap().status(), 201);
    let stranger = Calendar::caldav(&collection.replace("word", "wrong")).unwrap();
    assert_has(
        &create(&stranger, json!({})).await.unwrap_err(),
        "check the login",
    );

    let title = "Café, 회의; a\\b 🙂 ".repeat(8) + "end";
    let notes = "One\nEND:VEVENT\nTwo: three";
    let event = json!({ "title": title, "description": notes, "attendees": ["bob@example.com"] });
    let text = create(&calendar, event.clone()).await.unwrap();
    assert_has(&text, "does not offer to send invitations");
    let name = text.lines().nth(1).unwrap().rsplit('/').next().unwrap();
    let stored = http
        .get(format!("{collection}{name}"))
        .send()
        .await
        .unwrap();

    let folder = tempfile::tempdir().unwrap();
    create(&Calendar::folder(folder.path()), event)
        .await
        .unwrap();
    let file = folder
        .path()
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();

    for ics in [
        stored.text().await.unwrap(),
        std::fs::read_to_string(file).unwrap(),
    ] {
        let mut python = Command::new(variable("TEST_PYTHON"));
        let output = python.args(["-c", READ_EVENT, &ics]).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let (start, end) = ("2026-06-10T13:00:00+00:00", "2026-06-10T14:00:00+00:00");
        assert_eq!(
            serde_json::from_slice::<Value>(&output.stdout).unwrap(),
            json!([start, end, title, notes, "mailto:bob@example.com"])
        );
    }
}
