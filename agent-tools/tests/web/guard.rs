use std::time::Duration;

use super::support::assert_has;
use super::*;

#[tokio::test]
async fn a_private_address_is_not_contacted_by_default() {
    let server = Server::script([Answer::html("private")]).await;
    let tools = web::tools(Web::new());
    let by_name = server.url("/").replace("127.0.0.1", "localhost");
    for url in [server.url("/"), by_name] {
        for tool in ["fetch_url", "scrape_structured"] {
            let error = outcome(&tools, tool, json!({ "url": url }))
                .await
                .unwrap_err();
            assert_has(&error, "is not a public address");
        }
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn every_redirect_is_checked() {
    let other = Server::script([Answer::html("private")]).await;
    let by_name = other.url("/").replace("127.0.0.1", "localhost");
    for (status, target) in [(301, other.url("/")), (302, by_name), (308, other.url("/"))] {
        let error = fetched(Answer::redirect(status, &target))
            .await
            .unwrap_err();
        assert_has(&error, "redirected");
        assert_has(&error, "is not a public address");
    }
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn a_redirect_is_followed_and_named() {
    let server = Server::script([
        Answer::redirect(302, "new/"),
        Answer::html("<a href=a>A</a>"),
    ])
    .await;
    let tools = web::tools(Web::new().guard(allowing(&server)));
    let text = fetch(&tools, &server.url("/old")).await.unwrap();
    assert_eq!(
        text.replace(&server.url(""), ""),
        "URL: /new/\n\n[A](/new/a)"
    );
}

#[tokio::test]
async fn a_redirect_loop_ends() {
    let (server, tools) = site(Answer::redirect(302, "/")).await;
    assert_has(
        &fetch(&tools, &server.url("/")).await.unwrap_err(),
        "10 redirects",
    );
    assert_eq!(server.requests().len(), 11);
}

#[tokio::test]
async fn bad_urls_get_advice() {
    let tools = web::tools(Web::new());
    assert_has(
        &fetch(&tools, "page.html").await.unwrap_err(),
        "give a full one",
    );
    assert_has(
        &fetch(&tools, "data:text/plain,a").await.unwrap_err(),
        "only http://",
    );
}

#[tokio::test]
async fn the_user_is_asked_about_the_target_of_a_redirect() {
    let other = Server::script([Answer::html("other")]).await;
    let target = other.url("/next").replace("127.0.0.1", "localhost");
    let server = Server::script([Answer::redirect(302, &target)]).await;
    for (answer, questions, message) in [
        (false, 2, "did not approve"),
        (true, 1, "not a public address"),
    ] {
        let asked = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
        let log = asked.clone();
        let guard = allowing(&server).approve_with(move |url| {
            log.lock().unwrap().push(url.to_string());
            async move {
                // Longer than the download's time limit, which must not count it.
                tokio::time::sleep(Duration::from_millis(1100)).await;
                answer
            }
        });
        let tools = web::tools(Web::new().guard(guard).timeout(Duration::from_secs(1)));
        let url = server.url("/");
        let (first, second) = tokio::join!(fetch(&tools, &url), fetch(&tools, &url));
        assert_has(&first.unwrap_err(), message);
        assert_has(&second.unwrap_err(), message);
        assert_eq!(*asked.lock().unwrap(), vec![target.clone(); questions]);
    }
    assert!(other.requests().is_empty());
}

async fn limited(answer: Answer, timeout: Duration) -> Result<String, String> {
    let server = Server::script([answer]).await;
    let web = Web::new()
        .guard(allowing(&server).max_bytes(1000))
        .timeout(timeout);
    fetch(&web::tools(web), &server.url("/")).await
}

#[tokio::test]
async fn an_endless_body_stops_at_the_cap() {
    let endless = |status| {
        Answer::new(status, "text/plain", "x".repeat(300))
            .header("retry-after", "0")
            .endless()
    };
    let text = limited(endless(200), Duration::from_secs(20))
        .await
        .unwrap();
    let note = "[The content is partial: the download stopped at the limit of 1000 bytes.]";
    assert_eq!(text, format!("{}\n\n{note}", "x".repeat(1000)));
    let error = limited(endless(500), Duration::from_secs(20))
        .await
        .unwrap_err();
    assert_has(
        &error,
        "HTTP 500 Internal Server Error (the reply is partial",
    );
}

#[tokio::test]
async fn the_cap_counts_decompressed_bytes() {
    use std::io::Write;
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(&[b'x'; 200_000]).unwrap();
    let body = gzip.finish().unwrap();
    assert!(body.len() < 1000);
    let answer = Answer::new(200, "text/plain", body).header("content-encoding", "gzip");
    let text = limited(answer, Duration::from_secs(20)).await.unwrap();
    assert!(text.starts_with(&format!("{}\n\n[The content is partial", "x".repeat(1000))));
}

#[tokio::test]
async fn one_deadline_covers_the_body_and_every_redirect() {
    let limit = Duration::from_millis(700);
    let slow = Answer::redirect(302, "/").after(Duration::from_millis(300));
    let (stalled, redirected) = tokio::join!(
        limited(Answer::html("<p>start").stalled(), limit),
        limited(slow, limit)
    );
    assert_eq!(
        stalled.unwrap(),
        "start\n\n[The content is partial: the download stopped at the time limit.]"
    );
    assert_has(&redirected.unwrap_err(), "timed out");
}

#[tokio::test]
async fn passing_failures_are_retried_as_the_server_asks() {
    let busy = Answer::status(503).header("retry-after", "Thu, 01 Jan 2015 00:00:00 GMT");
    let server = Server::script([Answer::hang_up(), busy, Answer::html("ok")]).await;
    let tools = web::tools(Web::new().guard(allowing(&server)));
    assert_eq!(fetch(&tools, &server.url("/")).await.unwrap(), "ok");

    let (server, tools) = site(Answer::status(429).header("retry-after", "3600")).await;
    assert_has(
        &fetch(&tools, &server.url("/")).await.unwrap_err(),
        "wait 3600 seconds",
    );
    assert_eq!(server.requests().len(), 1);
}
