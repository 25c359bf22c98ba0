use super::support::{assert_has, httpbin};
use super::*;

#[tokio::test]
#[ignore = "needs httpbin"]
async fn a_real_server() {
    let (base, guard) = httpbin();
    let tools = web::tools(Web::new().guard(guard));
    for (path, expected) in [
        ("html", "# Herman Melville - Moby-Dick\n\nAvailing himself"),
        ("gzip", "\"gzipped\""),
        ("deflate", "\"deflated\""),
        ("brotli", "\"brotli\""),
        ("redirect/3", "/get\""),
        ("encoding/utf8", "∮ E⋅da = Q"),
        ("xml", "<slideshow"),
        (
            "bytes/500?seed=1",
            "Binary content (application/octet-stream, 500 bytes)",
        ),
    ] {
        assert_has(
            &fetch(&tools, &format!("{base}/{path}")).await.unwrap(),
            expected,
        );
    }
    for format in ["png", "jpeg", "webp"] {
        let result = tools
            .call(
                "fetch_url",
                &json!({"url": format!("{base}/image/{format}")}).to_string(),
            )
            .await;
        assert_eq!(result.content().images().count(), 1, "{format}");
    }
    assert_has(
        &fetch(&tools, &format!("{base}/status/418"))
            .await
            .unwrap_err(),
        "HTTP 418",
    );
}
