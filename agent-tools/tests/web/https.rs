//! Certificates. The trusted ones are chosen by the environment, so these tests run the program.
#![cfg(all(feature = "cli", target_os = "linux"))]

use tokio::process::Command;

use super::support::assert_has;
use super::*;

async fn fetch_trusting(
    authority: Option<&str>,
    scheme: &str,
    host: &str,
) -> Result<String, String> {
    let nothing = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_agent-tools"));
    command.env_clear().current_dir(&nothing);
    if let Some(file) = authority {
        command
            .env("SSL_CERT_FILE", file)
            .env("SSL_CERT_DIR", nothing.path());
    }
    let arguments = json!({"url": format!("{scheme}://{host}/")}).to_string();
    command.args(["--allow-host", host, "call", "fetch_url", &arguments]);
    let output = command.output().await.unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() {
        Ok(text)
    } else {
        Err(text)
    }
}

#[tokio::test]
async fn plain_http_needs_no_certificates() {
    let server = Server::script([Answer::html("plain")]).await;
    let text = fetch_trusting(Some("/dev/null"), "http", server.host()).await;
    assert_has(&text.unwrap(), "plain");
}

#[tokio::test]
#[ignore = "needs the HTTPS server"]
async fn the_authority_and_the_name_of_a_certificate_are_checked() {
    let variable = |name| std::env::var(name).expect("run this through tests/with-servers.sh");
    let (authority, port) = (
        variable("TEST_HTTPS_AUTHORITY"),
        variable("TEST_HTTPS_PORT"),
    );
    let (named, other) = (format!("127.0.0.1:{port}"), format!("localhost:{port}"));

    let trusted = fetch_trusting(Some(&authority), "https", &named).await;
    assert_has(&trusted.unwrap(), "# Over TLS");
    let unknown = fetch_trusting(None, "https", &named).await;
    assert_has(&unknown.unwrap_err(), "UnknownIssuer");
    let misnamed = fetch_trusting(Some(&authority), "https", &other).await;
    assert_has(&misnamed.unwrap_err(), "not valid for name");
}
