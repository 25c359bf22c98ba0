//! Replies written here are made up from each provider's documents.

use agent_tools::web::Search;

use super::support::{assert_has, fixture};
use super::*;

const KEY: &str = "key-0123456789";

#[derive(Clone, Copy, Debug)]
enum Provider {
    Keyless,
    Tavily,
    Brave,
    Searxng,
}
use Provider::*;

async fn search(
    provider: Provider,
    answers: impl Into<Vec<Answer>>,
) -> (Result<String, String>, Vec<support::Received>) {
    let server = Server::script(answers).await;
    let base = server.url("/base/");
    let search = match provider {
        Keyless => Search::tavily_keyless().base_url(&base),
        Tavily => Search::tavily(KEY).base_url(&base),
        Brave => Search::brave(KEY).base_url(&base),
        Searxng => Search::searxng(&base),
    };
    let web = Web::new().search(search.unwrap());
    assert!(!format!("{web:?}").contains(KEY));
    let arguments = json!({"query": "a&b=c é", "num_results": 2});
    (
        outcome(&web::tools(web), "search_web", arguments).await,
        server.requests(),
    )
}

fn hits() -> Answer {
    let hit = |n| json!({"url": format!("https://a.test/{n}"), "title": format!("T{n}"), "content": "x\n\n3. y"});
    Answer::json(200, json!({"results": [hit(1), hit(2), hit(3)]}))
}

#[tokio::test]
async fn tavily_gets_a_key_or_the_keyless_header() {
    let (text, requests) = search(Keyless, [hits()]).await;
    assert_eq!(
        text.unwrap(),
        "1. T1\nhttps://a.test/1\nx 3. y\n\n2. T2\nhttps://a.test/2\nx 3. y"
    );
    let request = &requests[0];
    assert_eq!((&*request.method, &*request.path), ("POST", "/base/search"));
    assert_eq!(
        request.json(),
        json!({"query": "a&b=c é", "max_results": 2})
    );
    assert_eq!(
        (
            request.header("x-tavily-access-mode"),
            request.header("authorization")
        ),
        (Some("keyless"), None)
    );

    let request = &search(Tavily, [hits()]).await.1[0];
    assert_eq!(
        request.header("authorization"),
        Some(&*format!("Bearer {KEY}"))
    );
    assert_eq!(request.header("x-tavily-access-mode"), None);
}

#[tokio::test]
async fn brave_results_are_plain_text() {
    let hit = json!({"url": "https://a.test/", "title": "A &amp; B", "description": "<strong>Vec</strong><T>", "page_age": "2026-01-02"});
    let answer = json!({"type": "search", "query": {"altered": "abc"}, "web": {"results": [hit]}});
    let (text, requests) = search(Brave, [Answer::json(200, answer)]).await;
    assert_eq!(
        text.unwrap(),
        "1. A & B\nhttps://a.test/\n2026-01-02\nVec<T>\n\n[The query was corrected to: abc]"
    );
    let request = &requests[0];
    assert_eq!(request.path, "/base/res/v1/web/search");
    assert_eq!(
        (request.param("q"), request.param("count")),
        (Some("a&b=c é"), Some("2"))
    );
    assert_eq!(request.header("x-subscription-token"), Some(KEY));
}

#[tokio::test]
async fn searxng_is_asked_for_json() {
    let (text, requests) = search(Searxng, [hits()]).await;
    assert!(!text.unwrap().contains("T3"));
    assert_eq!(
        (requests[0].param("q"), requests[0].param("format")),
        (Some("a&b=c é"), Some("json"))
    );
}

#[tokio::test]
async fn no_results_only_when_the_provider_says_so() {
    for (provider, empty) in [
        (Keyless, r#"{"results":[]}"#),
        (Brave, r#"{"type":"search"}"#),
        (Searxng, r#"{"results":[]}"#),
    ] {
        assert_has(
            &search(provider, [Answer::json(200, empty)])
                .await
                .0
                .unwrap(),
            "No results",
        );
        for (answer, attempts) in [
            (Answer::new(202, "text/html", "Prove that you are human"), 1),
            (Answer::html("Prove that you are human"), 1),
            (Answer::json(202, empty), 1),
            (Answer::json(200, "{}"), 1),
            (Answer::status(429).header("retry-after", "0"), 3),
            (Answer::status(502).header("retry-after", "0"), 3),
        ] {
            let (text, requests) = search(provider, [answer]).await;
            assert_has(&text.unwrap_err(), "the search failed");
            assert_eq!(requests.len(), attempts, "{provider:?}");
        }
    }
}

#[tokio::test]
async fn each_known_failure_is_explained_and_not_retried() {
    let cap = json!({"error": {"code": "hourly_cap_reached", "message": "PAY HERE", "retry_after_seconds": 900}});
    let used_up = Answer::json(429, "{}")
        .header("x-ratelimit-limit", "1, 2000")
        .header("x-ratelimit-remaining", "0, 0")
        .header("x-ratelimit-reset", "1, 86400");
    for (provider, answer, expected) in [
        (Keyless, Answer::json(429, cap), "without a key is used up"),
        (Tavily, Answer::json(401, "{}"), "valid API key"),
        (Tavily, Answer::json(432, "{}"), "plan"),
        (
            Tavily,
            Answer::json(400, json!({"detail": {"error": format!("bad {KEY}")}})),
            "bad [redacted]",
        ),
        (
            Brave,
            Answer::json(
                422,
                json!({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}),
            ),
            "valid API key",
        ),
        (Brave, used_up, "wait 86400 seconds"),
        (
            Searxng,
            Answer::new(403, "text/html", "Forbidden"),
            "search.formats",
        ),
        (
            Searxng,
            Answer::json(
                200,
                r#"{"results":[],"unresponsive_engines":[["a","timeout"]]}"#,
            ),
            "a: timeout",
        ),
    ] {
        let (text, requests) = search(provider, [answer]).await;
        let error = text.unwrap_err();
        assert_has(&error, expected);
        assert!(!error.contains("PAY") && !error.contains(KEY));
        assert_eq!(requests.len(), 1, "{error}");
    }
}

#[tokio::test]
async fn a_key_follows_no_redirect() {
    let other = Server::script([hits()]).await;
    for provider in [Tavily, Brave, Searxng] {
        let (text, _) = search(provider, [Answer::redirect(307, &other.url("/"))]).await;
        assert_has(&text.unwrap_err(), "HTTP 307");
    }
    assert!(other.requests().is_empty());
}

#[tokio::test]
#[ignore = "needs FIXTURES_DIR"]
async fn recorded_replies() {
    let replay = async |provider, status, name| {
        search(
            provider,
            [Answer::json(
                status,
                fixture(&format!("services/{name}.json")),
            )],
        )
        .await
        .0
    };
    assert_has(
        &replay(Keyless, 200, "tavily/search").await.unwrap(),
        "neural networks\nhttps://arxiv.org/abs/2601.03329\nby H Hays",
    );
    assert_eq!(
        replay(Searxng, 200, "searxng/results").await.unwrap(),
        "1. Rust & tools\nhttps://example.com/a\nFirst snippet.\n\n2. Second page\nhttps://example.org/b"
    );
    assert_has(
        &replay(Searxng, 200, "searxng/empty").await.unwrap(),
        "No results",
    );
    assert_has(
        &replay(Searxng, 200, "searxng/engines_down")
            .await
            .unwrap_err(),
        "too many requests",
    );
    assert_has(
        &replay(Searxng, 400, "searxng/no_query_400")
            .await
            .unwrap_err(),
        "No query",
    );
}

#[tokio::test]
async fn odd_members_of_a_result_do_not_fail_the_search() {
    let hit = json!({"url": "https://a.test/", "title": 7, "content": "", "description": "d", "publishedDate": null, "published_date": "2026"});
    let (text, _) = search(Searxng, [Answer::json(200, json!({"results": [hit]}))]).await;
    assert_has(&text.unwrap(), "https://a.test/\n2026\nd");
}

#[tokio::test]
async fn a_login_in_the_base_url_is_sent_and_never_shown() {
    let server = Server::start(|request| {
        let login = request.header("authorization").unwrap();
        Answer::new(401, "text/plain", format!("{login} is not p/ssword1"))
    })
    .await;
    let search = Search::searxng(&format!("http://ann:p%2Fssword1@{}", server.host())).unwrap();
    let tools = web::tools(Web::new().search(search));
    let error = outcome(&tools, "search_web", json!({"query": "a"})).await;
    assert_has(&error.unwrap_err(), "Basic [redacted] is not [redacted]");
    assert_eq!(
        server.requests()[0].header("authorization"),
        Some("Basic YW5uOnAvc3N3b3JkMQ==")
    );
}
