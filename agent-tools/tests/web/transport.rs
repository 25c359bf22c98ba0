//! Connections and compressed bodies.

use std::io::Write;
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use super::support::assert_has;
use super::*;

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn encoded(encoding: &str, body: impl Into<Vec<u8>>) -> Answer {
    Answer::new(200, "text/plain", body).header("content-encoding", encoding)
}

#[tokio::test]
async fn each_encoding_that_is_offered_is_read() {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(b"hello").unwrap();
    for (encoding, body) in [
        ("gzip", gzip(b"hello")),
        ("X-GZIP", [gzip(b"hel"), gzip(b"lo")].concat()),
        ("deflate", zlib.finish().unwrap()),
        ("br", b"\x0b\x02\x80hello\x03".to_vec()),
        ("identity", b"hello".to_vec()),
    ] {
        let (server, tools) = site(encoded(encoding, body)).await;
        assert_eq!(
            fetch(&tools, &server.url("/")).await.unwrap(),
            "hello",
            "{encoding}"
        );
        assert_eq!(
            server.requests()[0].header("accept-encoding"),
            Some("gzip, br, deflate")
        );
    }
    assert_has(&fetched(encoded("gzip", "")).await.unwrap(), "no content.]");
}

#[tokio::test]
async fn an_empty_page_is_not_blamed_on_scripts() {
    assert_eq!(
        fetched(Answer::html("")).await.unwrap(),
        "[HTTP 200 OK, with no content.]"
    );
}

#[tokio::test]
async fn damaged_data_is_partial_or_an_error() {
    let mut cut = gzip(b"hello");
    cut.truncate(cut.len() - 4);
    assert_eq!(
        fetched(encoded("gzip", cut)).await.unwrap(),
        "hello\n\n[The content is partial: the compressed data is damaged.]"
    );
    for encoding in ["gzip", "deflate", "br"] {
        let error = fetched(encoded(encoding, [0xff; 50])).await.unwrap_err();
        assert_has(&error, "no content arrived: the compressed data is damaged");
    }
}

#[tokio::test]
async fn compressed_data_stops_at_the_cap_without_waiting_for_the_server() {
    let large = encoded("gzip", gzip(&[b'x'; 100_000]));
    for answer in [large.clone().endless(), large.stalled()] {
        let server = Server::script([answer]).await;
        let tools = web::tools(Web::new().guard(allowing(&server).max_bytes(1000)));
        let started = Instant::now();
        assert_has(
            &fetch(&tools, &server.url("/")).await.unwrap(),
            "limit of 1000 bytes",
        );
        assert!(started.elapsed() < Duration::from_secs(15));
    }
}

#[tokio::test]
async fn endless_data_that_decodes_to_nothing_ends_at_the_deadline() {
    let server = Server::script([encoded("gzip", gzip(b"").repeat(20)).endless()]).await;
    let web = Web::new()
        .guard(allowing(&server))
        .timeout(Duration::from_millis(500));
    let error = fetch(&web::tools(web), &server.url("/")).await.unwrap_err();
    assert!(
        error.contains("time limit") || error.contains("timed out"),
        "{error}"
    );
}

#[tokio::test]
async fn a_refused_connection_is_named_without_the_path() {
    // Bound but not listening, so that the port stays ours and refuses.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let host = socket.local_addr().unwrap().to_string();
    let tools = web::tools(Web::new().guard(Guard::new().allow_host(&host).unwrap()));
    let error = fetch(&tools, &format!("http://{host}/private"))
        .await
        .unwrap_err();
    assert_has(&error, &format!("cannot connect to {host}"));
    assert!(!error.contains("private"), "{error}");
}

#[tokio::test]
async fn a_pdf_may_start_with_a_blank_line() {
    let (server, tools) = site(Answer::new(200, "application/pdf", "\r\n%PDF-1.4\n%%EOF")).await;
    assert_eq!(
        fetch(&tools, &server.url("/")).await.unwrap(),
        "application/pdf, 16 bytes"
    );
}
