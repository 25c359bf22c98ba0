//! The server over HTTP, and `Remote` against it.

use super::{ROLE, become_child, child_arguments, eventually, listen, tools};
use agent_core::{
    Context, Part, ToolSet,
    mcp::{Remote, Server},
};
use http_body_util::{BodyExt, Full};
use hyper::{Request, body::Bytes};
use std::{sync::Arc, time::Duration};
use tower_service::Service;

async fn connect(remote: Remote) -> ToolSet {
    let remote = remote.connect().await.unwrap();
    assert_eq!(remote.skipped, []);
    remote.tools
}

/// A call in the protocol's newest generation, which needs no session.
fn call(name: &str, arguments: &str, headers: &[(&'static str, &str)]) -> Request<Full<Bytes>> {
    let meta = r#"{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;
    let params = format!(r#"{{"name":"{name}","arguments":{arguments},"_meta":{meta}}}"#);
    let mut request = Request::post("/anywhere")
        .header("host", "localhost:8000")
        .header("accept", "application/json, text/event-stream")
        .header("content-type", "application/json")
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", "tools/call")
        .header("mcp-name", name)
        .body(
            format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#).into(),
        )
        .unwrap();
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    request
}

async fn answer(server: &Server, request: Request<Full<Bytes>>) -> (u16, String) {
    let response = server
        .clone()
        .into_service()
        .unwrap()
        .call(request)
        .await
        .unwrap();
    let status = response.status().as_u16();
    (
        status,
        String::from_utf8(response.collect().await.unwrap().to_bytes().into()).unwrap(),
    )
}

#[tokio::test]
async fn a_set_survives_the_round_trip() {
    let (url, _server) = listen(tools::server().0).await;
    assert!(url.starts_with("http://127.0.0.1:"));
    let tools = connect(Remote::http(&url)).await;
    assert_eq!(tools.len(), tools::all(&Arc::default()).len());
    assert_eq!(tools.call("add", r#"{"a": 2, "b": 3}"#).await.text(), "5");
    let media = tools.call("media", "{}").await;
    assert_eq!(media.text(), "Look:\nNotes");
    assert_eq!(
        media.content().images().collect::<Vec<_>>(),
        [&tools::pixel()]
    );
    assert!(
        matches!(media.content().parts().nth(2), Some(Part::Document(pdf)) if pdf.bytes() == b"%PDF-1.7")
    );
    let failed = tools.call("fail", "{}").await;
    assert_eq!((failed.is_error(), &*failed.text()), (true, "out of paper"));

    assert!(!tools.get("add").unwrap().is_read_only());
    let trusted = connect(Remote::http(&url).trust_read_only_hints()).await;
    assert!(
        trusted.get("add").unwrap().is_read_only() && !trusted.get("fail").unwrap().is_read_only()
    );
}

#[tokio::test]
async fn context_comes_from_each_request() {
    let (url, _server) = listen(tools::server().0).await;
    for (user, expected) in [
        ("ada", "ada"),
        ("banned", "Not run: you may not use whoami"),
    ] {
        let tools = connect(Remote::http(&url).header("x-user", user)).await;
        assert_eq!(tools.call("whoami", "{}").await.text(), expected);
    }

    let mounted = Server::new(tools::all(&Arc::default())).context(|call| {
        let user: &String = call.extension().ok_or("not signed in")?;
        Ok(Context::new().with(tools::User(user.clone())))
    });
    let mut request = call("whoami", "{}", &[]);
    request
        .extensions_mut()
        .insert(String::from("from middleware"));
    assert!(
        answer(&mounted, request)
            .await
            .1
            .contains("from middleware")
    );
}

#[tokio::test]
async fn host_and_origin_are_checked() {
    let strict = tools::server().0;
    let open = strict
        .clone()
        .allow_host("tools.test")
        .allow_origin("https://app.test");
    for (server, header, status) in [
        (&strict, ("host", "[::1]:8000"), 200),
        (&strict, ("origin", "http://localhost:6274"), 200),
        (&strict, ("host", "tools.test"), 403),
        (&strict, ("origin", "https://app.test"), 403),
        (&strict, ("origin", "null"), 403),
        (&open, ("host", "tools.test:8443"), 200),
        (&open, ("origin", "https://app.test"), 200),
        (&open, ("origin", "https://app.test:8443"), 403),
    ] {
        assert_eq!(
            answer(server, call("whoami", "{}", &[header])).await.0,
            status,
            "{header:?}"
        );
    }
    assert!(
        strict
            .clone()
            .allow_origin("app.test")
            .into_service()
            .is_err()
    );
    assert!(
        strict
            .allow_host("https://tools.test")
            .into_service()
            .is_err()
    );
}

#[tokio::test]
async fn arguments_keep_every_digit_within_the_size_limit() {
    let server = tools::server().0;
    let (_, body) = answer(
        &server,
        call("add", r#"{"a":100000000000000000000000001,"b":1}"#, &[]),
    )
    .await;
    assert!(body.contains("100000000000000000000000002"), "{body}");
    assert_eq!(
        answer(&server, call("add", &" ".repeat(16 << 20), &[]))
            .await
            .0,
        413
    );
}

#[tokio::test]
async fn exclusivity_holds_for_one_credential_only() {
    let (server, log) = tools::server();
    let (url, _server) = listen(server).await;
    let as_user = |token: &str| connect(Remote::http(&url).header("authorization", token));
    let (first, again, other) = (
        as_user("Bearer a").await,
        as_user("Bearer a").await,
        as_user("Bearer b").await,
    );

    let hanging = tokio::spawn(async move { first.call("hang", "{}").await });
    eventually("the first call starts", || !log.entries().is_empty()).await;
    let waiting = tokio::spawn(async move { again.call("write", r#"{"n":1}"#).await });
    assert!(!other.call("write", r#"{"n":2}"#).await.is_error());
    tokio::time::sleep(Duration::from_millis(50)).await;
    hanging.abort();
    assert!(!waiting.await.unwrap().is_error());
    assert_eq!(
        log.entries(),
        ["started", "begin 2", "end 2", "stopped", "begin 1", "end 1"]
    );
}

#[tokio::test]
async fn a_timeout_cancels_the_call_on_the_server() {
    let (server, log) = tools::server();
    let (url, _server) = listen(server).await;
    let tools = connect(Remote::http(&url)).await;
    let result = tools
        .timeout(Duration::from_millis(500))
        .call("hang", "{}")
        .await;
    assert!(result.is_error() && result.text().contains("timed out"));
    eventually("the call stops", || log.entries() == ["started", "stopped"]).await;
    assert_eq!(tools.call("stops", "{}").await.text(), "1");
}

#[tokio::test]
async fn a_stopped_server_gives_error_results_that_hide_the_url() {
    let (server, log) = tools::server();
    let (url, mut server) = listen(server).await;
    let remote = || {
        Remote::http(format!(
            "{}?key=secret",
            url.replace("//", "//user:secret@")
        ))
    };
    let tools = connect(remote()).await;
    let (interrupted, ()) = tokio::join!(tools.call("hang", "{}"), async {
        eventually("the call starts", || !log.entries().is_empty()).await;
        server.shutdown().await;
    });
    eventually("the call stops", || log.entries().len() == 2).await;
    let later = tools.call("stops", "{}").await;
    assert!(interrupted.is_error() && later.is_error());
    let refused = remote().connect().await.unwrap_err().to_string();
    assert!(refused.contains("refused"), "{refused}");
    for message in [
        &*interrupted.text(),
        &later.text(),
        &refused,
        &format!("{:?}", remote()),
    ] {
        assert!(!message.contains("rmcp::"), "{message}");
        assert!(
            !message.contains("secret") && !message.contains("timed out"),
            "{message}"
        );
    }
}

/// A server that answers every request with this status line and these headers.
async fn answering(head: String) -> (String, tokio::task::JoinSet<()>) {
    use tokio::io::AsyncWriteExt;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let mut task = tokio::task::JoinSet::new();
    task.spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            stream.readable().await.unwrap();
            let response =
                format!("HTTP/1.1 {head}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
            let _ = stream.write_all(response.as_bytes()).await;
            let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
        }
    });
    (url, task)
}

#[tokio::test]
async fn a_loopback_server_is_not_reached_through_a_proxy() {
    become_child(async {
        let (url, _server) = listen(tools::server().0).await;
        connect(Remote::http(url).header("authorization", "Bearer secret")).await;
    })
    .await;
    let (proxy, _proxy) = answering("502 Bad Gateway".into()).await;
    let output = tokio::process::Command::new(std::env::current_exe().unwrap())
        .args(child_arguments())
        .env_clear()
        .envs([(ROLE, "yes"), ("http_proxy", &proxy)])
        .output();
    let output = output.await.unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[tokio::test]
async fn a_refused_credential_is_named() {
    let (url, _server) = answering("401 Unauthorized\r\nwww-authenticate: Bearer".into()).await;
    let error = Remote::http(url).connect().await.unwrap_err().to_string();
    assert!(error.ends_with("send one with `header`"), "{error}");
}

#[tokio::test]
async fn headers_never_follow_a_redirect_to_another_origin() {
    let (elsewhere, _target) = listen(tools::server().0).await;
    let (url, _server) =
        answering(format!("307 Temporary Redirect\r\nlocation: {elsewhere}")).await;
    let error = Remote::http(url)
        .header("x-key", "k")
        .connect()
        .await
        .unwrap_err()
        .to_string();
    assert!(error.contains("307"), "{error}");
}
