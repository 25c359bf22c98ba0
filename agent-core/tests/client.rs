//! The client over real HTTP: retries, timeouts, limits and the credential.
#![cfg(feature = "testing")]

use agent_core::{
    Client, Prices,
    api::{ApiError, ClientBuilder, Message, MessageStream, StopReason, StreamEvent},
    testing::{Reply, ScriptedModel, Step},
};
use serde_json::{Value, json};
use std::time::{Duration, Instant, SystemTime};

const KEY: &str = "sk-ant-not-a-real-key";

fn request() -> Value {
    json!({"model": "m", "max_tokens": 100, "messages": [{"role": "user", "content": "Hi"}]})
}

fn builder(model: &ScriptedModel) -> ClientBuilder {
    Client::builder().api_key(KEY).base_url(model.url())
}

fn brief(status: u16) -> Step {
    Step::error(status, "not now").header("retry-after-ms", "1")
}

/// Sends the request through `create` or through `stream`.
async fn ask(client: &Client, streamed: bool) -> Result<Message, ApiError> {
    match streamed {
        true => client.stream(&request())?.finish().await,
        false => client.create(&request()).await,
    }
}

#[tokio::test]
async fn create_stream_and_count_send_the_configured_request() {
    let model = ScriptedModel::answering(|_| Reply::text("Grüße 🌍"))
        .await
        .unwrap();
    let builder = builder(&model).base_url(format!("{}/gateway/", model.url()));
    let client = builder
        .header("x-team", "blue")
        .beta("one")
        .beta("two")
        .build()
        .unwrap();
    for streamed in [false, true] {
        let message = ask(&client, streamed).await.unwrap();
        assert_eq!(
            (&*message.text(), message.stop_reason()),
            ("Grüße 🌍", StopReason::EndTurn)
        );
    }
    assert!(client.count_tokens(&request()).await.unwrap() > 0);

    let requests = model.requests();
    let paths: Vec<_> = requests.iter().map(|request| request.path()).collect();
    assert_eq!(
        paths,
        [
            "/gateway/v1/messages",
            "/gateway/v1/messages",
            "/gateway/v1/messages/count_tokens"
        ]
    );
    for request in &requests {
        assert_eq!(
            request.header("authorization"),
            Some(&*format!("Bearer {KEY}"))
        );
        assert_eq!(request.header("anthropic-version"), Some("2026-10-21"));
        assert_eq!(request.header("anthropic-beta"), Some("one,two"));
        assert_eq!(request.header("x-team"), Some("blue"));
        assert_eq!(
            request.header("content-length"),
            Some(&*request.raw().len().to_string())
        );
    }
}

#[tokio::test]
async fn passing_failures_get_three_attempts_and_others_one() {
    let says = |status, flag| brief(status).header("x-should-retry", flag);
    let cases = [408, 409, 429, 500, 529]
        .map(|status| (brief(status), 3))
        .into_iter();
    let cases = cases.chain([400, 401, 403, 404, 413].map(|status| (brief(status), 1)));
    for (step, attempts) in cases.chain([(says(400, "true"), 3), (says(529, "false"), 1)]) {
        for streamed in [false, true] {
            let model = ScriptedModel::start(vec![step.clone(); 4]).await.unwrap();
            let error = ask(&model.client(), streamed).await.unwrap_err();
            assert_eq!(model.requests().len(), attempts, "{error}");
            let rejection = error.rejection().unwrap();
            assert_eq!(rejection.message, "not now");
            assert!(
                error
                    .to_string()
                    .contains(rejection.request_id.as_deref().unwrap())
            );
        }
    }
}

#[tokio::test]
async fn the_wait_is_the_one_asked_for_up_to_a_cap() {
    let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    for (header, least, most) in [
        ("2", 2000, 2000),
        ("0.25", 250, 250),
        ("soon", 375, 500),
        ("-1", 375, 500),
    ] {
        let model = ScriptedModel::start([Step::error(429, "").header("retry-after", header)])
            .await
            .unwrap();
        let mut stream = model.client().stream(&request()).unwrap();
        let Some(StreamEvent::Retry {
            wait, attempt: 1, ..
        }) = stream.next().await.unwrap()
        else {
            panic!("no retry for {header}");
        };
        assert!(
            (least..=most).contains(&wait.as_millis()),
            "{header}: {wait:?}"
        );
    }
    for long in ["3600", &in_an_hour] {
        let model = ScriptedModel::start([Step::error(429, "").header("retry-after", long)])
            .await
            .unwrap();
        let error = ask(&model.client(), false).await.unwrap_err();
        assert!(error.rejection().unwrap().retry_after.unwrap() > Duration::from_secs(3500));
    }
    for streamed in [false, true] {
        let steps = [
            Step::error(429, "").header("retry-after", "0.2"),
            Reply::text("ok").into(),
        ];
        let (model, began) = (ScriptedModel::start(steps).await.unwrap(), Instant::now());
        assert_eq!(ask(&model.client(), streamed).await.unwrap().text(), "ok");
        assert!(began.elapsed() >= Duration::from_millis(200));
    }
}

#[tokio::test]
async fn a_proxy_page_is_reported_without_the_key() {
    let page = format!("<html>Bad gateway for Bearer {KEY}</html>");
    let model = ScriptedModel::start([Step::raw(502, page)]).await.unwrap();
    let builder = builder(&model).max_retries(0);
    let client = builder.clone().build().unwrap();
    let error = ask(&client, true).await.unwrap_err();
    assert_eq!(error.rejection().unwrap().status, 502);
    assert!(error.to_string().contains("Bad gateway"));
    let bad_key = Client::builder()
        .api_key(format!("{KEY}\nx"))
        .build()
        .unwrap_err();
    assert!(!format!("{error} {error:?} {client:?} {builder:?} {bad_key:?}").contains(KEY));
}

#[tokio::test]
async fn the_key_never_follows_a_redirect() {
    let elsewhere = ScriptedModel::answering(|_| Reply::text("wrong place"))
        .await
        .unwrap();
    let target = format!("{}/v1/messages", elsewhere.url());
    let own = reqwest::Client::builder().no_proxy().build().unwrap();
    for status in [301, 302, 307, 308] {
        let step = Step::raw(status, "").header("location", &target);
        let model = ScriptedModel::start(vec![step; 3]).await.unwrap();
        let plain = builder(&model);
        for builder in [
            plain.clone().key_header("x-api-key"),
            plain.clone().http_client(own.clone()),
            plain,
        ] {
            ask(&builder.build().unwrap(), false).await.unwrap_err();
        }
    }
    for request in elsewhere.requests() {
        assert_eq!(
            (request.header("authorization"), request.header("x-api-key")),
            (None, None)
        );
    }
    let unsafe_pair = builder(&elsewhere)
        .key_header("x-api-key")
        .http_client(own)
        .build();
    assert!(matches!(unsafe_pair, Err(ApiError::Config(_))));
}

#[tokio::test]
async fn a_stream_is_retried_only_before_its_first_output() {
    let text = || Reply::text("a long enough answer").without_thinking();
    for early in [
        text().error_after(1, "overloaded_error"),
        text().cut_after(2),
    ] {
        let model = ScriptedModel::start([early, text()]).await.unwrap();
        assert_eq!(
            ask(&model.client(), true).await.unwrap().text(),
            "a long enough answer"
        );
    }
    for late in [
        text().error_after(4, "overloaded_error"),
        text().cut_after(4),
        text().garble_after(4),
    ] {
        let model = ScriptedModel::start([late, text()]).await.unwrap();
        ask(&model.client(), true).await.unwrap_err();
        assert_eq!(model.requests().len(), 1);
    }
}

#[tokio::test]
async fn silence_times_out_but_a_slow_stream_or_reader_does_not() {
    let limit = Duration::from_millis(600);
    let slow = (0..6).fold(Reply::new(), |reply, _| {
        reply.and_wait(limit / 4).and_text("x")
    });
    let model = ScriptedModel::start([slow.clone(), slow, Reply::text("abc").stall_after(6)])
        .await
        .unwrap();
    let client = builder(&model)
        .idle_timeout(limit)
        .max_retries(0)
        .build()
        .unwrap();
    assert_eq!(ask(&client, true).await.unwrap().text(), "xxxxxx");

    let mut stream = client.stream(&request()).unwrap();
    stream.next().await.unwrap();
    tokio::time::sleep(2 * limit).await;
    assert_eq!(stream.finish().await.unwrap().text(), "xxxxxx");

    let began = Instant::now();
    assert!(matches!(ask(&client, true).await, Err(ApiError::Timeout(after)) if after == limit));
    assert!(began.elapsed() >= limit);
}

/// Reads to the end, giving up on `next` whenever it has to wait.
async fn read_impatiently(mut stream: MessageStream) -> Result<String, ApiError> {
    let (mut text, began) = (String::new(), Instant::now());
    while began.elapsed() < Duration::from_secs(20) {
        let event = tokio::select! {
            biased;
            event = stream.next() => event?,
            () = std::future::ready(()) => {
                tokio::time::sleep(Duration::from_millis(1)).await;
                continue;
            }
        };
        match event {
            Some(StreamEvent::Text(piece)) => text += piece,
            Some(_) => {}
            None => return Ok(text),
        }
    }
    panic!("the stream never ended")
}

#[tokio::test]
async fn giving_up_on_next_repeats_no_request_and_defeats_no_timeout() {
    let steps = [
        Step::error(529, "Busy").header("retry-after-ms", "20"),
        Reply::text("one two").into(),
        Reply::text("three").stall_after(6).into(),
    ];
    let model = ScriptedModel::start(steps).await.unwrap();
    let client = builder(&model).idle_timeout(Duration::from_millis(600));
    let client = client.build().unwrap();
    let read = || read_impatiently(client.stream(&request()).unwrap());
    assert_eq!(read().await.unwrap(), "one two");
    assert!(matches!(read().await, Err(ApiError::Timeout(_))));
    assert_eq!(model.requests().len(), 3);
}

#[tokio::test]
async fn a_server_that_never_answers_times_out() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, limit) = (
        format!("http://{}", silent.local_addr().unwrap()),
        Duration::from_millis(50),
    );
    let builder = Client::builder().api_key(KEY).base_url(url).max_retries(0);
    let client = builder.timeout(limit).idle_timeout(limit).build().unwrap();
    for streamed in [false, true] {
        assert!(matches!(
            ask(&client, streamed).await,
            Err(ApiError::Timeout(_))
        ));
    }
}

#[tokio::test]
async fn a_reply_past_the_size_limit_is_refused() {
    let long = (0..400).fold(Reply::new(), |reply, _| reply.and_text("word ".repeat(100)));
    let model = ScriptedModel::answering(move |_| long.clone())
        .await
        .unwrap();
    let limited = builder(&model).max_reply_bytes(100_000).build().unwrap();
    for streamed in [false, true] {
        assert!(matches!(
            ask(&limited, streamed).await,
            Err(ApiError::TooLarge(100_000))
        ));
        assert_eq!(
            ask(&model.client(), streamed).await.unwrap().text().len(),
            200_000
        );
    }
}

#[tokio::test]
async fn a_reply_that_could_outlast_the_timeout_must_be_streamed() {
    let model = ScriptedModel::answering(|_| Reply::text("ok"))
        .await
        .unwrap();
    for (max_tokens, is_sent) in [(21_333, true), (21_334, false)] {
        let mut request = request();
        request["max_tokens"] = max_tokens.into();
        assert_eq!(model.client().create(&request).await.is_ok(), is_sent);
    }
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn cost_follows_the_price_of_each_kind_of_token() {
    let usage = json!({
        "input_tokens": 1_000_000, "output_tokens": 100_000, "cache_read_input_tokens": 2_000_000,
        "cache_creation_input_tokens": 3_000_000, "cache_creation": {"ephemeral_1h_input_tokens": 1_000_000},
    });
    let message: Message = serde_json::from_value(json!({"content": [], "usage": usage})).unwrap();
    let prices = Prices {
        input: 2.0,
        output: 10.0,
        cache_read: 0.25,
    };
    assert_eq!(
        message.usage().cost(prices),
        2.0 + 1.0 + 0.5 + 2.0 * 2.5 + 4.0
    );
}
