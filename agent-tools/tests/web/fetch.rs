use super::support::assert_has;
use super::*;

#[tokio::test]
async fn the_encoding_comes_from_the_bom_then_the_header_then_the_page() {
    let utf16: Vec<u8> = "\u{feff}<p>café"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let cases: [(&str, &[u8], &str); 10] = [
        (
            "text/html",
            b"<meta charset=windows-1252><p>caf\xE9",
            "café",
        ),
        (
            "text/html",
            b"<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>\xC4\xC1",
            "да",
        ),
        (
            "text/html ; Charset=\"UTF-8\";",
            b"<meta charset=koi8-r>caf\xC3\xA9",
            "café",
        ),
        (
            "text/html; charset=koi8-r",
            b"\xEF\xBB\xBFcaf\xC3\xA9",
            "café",
        ),
        (
            "text/html",
            b"<!-- <meta charset=koi8-r> --><meta charset=utf-16>caf\xC3\xA9",
            "café",
        ),
        ("text/html; charset=nonsense", b"caf\xC3\xA9", "café"),
        ("text/html", &utf16, "café"),
        ("text/plain; charset=euc-kr", b"\xBC\xAD\xBF\xEF", "서울"),
        (
            "text/plain",
            b"un caf\xE9 tr\xE8s fort",
            "un café très fort",
        ),
        (
            "application/json",
            b"\"caf\xC3\xA9 \xFF\"",
            "\"café \u{fffd}\"",
        ),
    ];
    for (content_type, body, expected) in cases {
        assert_eq!(
            fetched(Answer::new(200, content_type, body)).await.unwrap(),
            expected,
            "{content_type}"
        );
    }
}

#[tokio::test]
async fn text_passes_through_unchanged() {
    let body = "{\"b\": 0.10000000000000000001,\r\n \"a\": \"<p>x</p>\"}\n";
    for content_type in [
        "application/json",
        "text/plain",
        "application/octet-stream",
        "image/svg+xml",
    ] {
        assert_eq!(
            fetched(Answer::new(200, content_type, body)).await.unwrap(),
            body
        );
    }
    let source = on_page(
        "fetch_url",
        Answer::html("<p>a<script>b</script>"),
        json!({"extract_text_only": false}),
    );
    assert_eq!(source.await.unwrap(), "<p>a<script>b</script>");
    assert_eq!(
        fetched(Answer::new(200, "", "<!DOCTYPE html><p>a"))
            .await
            .unwrap(),
        "a"
    );
}

#[tokio::test]
async fn images_and_pdfs_come_back_as_blocks() {
    let gif =
        b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let (server, tools) = site(Answer::new(200, "application/octet-stream", *gif)).await;
    let result = tools
        .call("fetch_url", &json!({"url": server.url("/")}).to_string())
        .await;
    let images: Vec<_> = result
        .content()
        .images()
        .map(|image| image.bytes().to_vec())
        .collect();
    assert_eq!(images, [gif]);

    let pdf = "%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n";
    let (server, tools) = site(Answer::new(200, "application/pdf", pdf)).await;
    let result = tools
        .call("fetch_url", &json!({"url": server.url("/")}).to_string())
        .await;
    assert_eq!(
        result
            .content()
            .parts()
            .filter(|part| matches!(part, agent_core::Part::Document(_)))
            .count(),
        1
    );
    assert_has(
        &result.text(),
        &format!("application/pdf, {} bytes", pdf.len()),
    );
}

#[tokio::test]
async fn other_binary_content_is_described() {
    for content_type in ["application/zip", "text/plain", "text/html", "image/png"] {
        let text = fetched(Answer::new(200, content_type, *b"PK\x03\x04\0\0\0\0"))
            .await
            .unwrap();
        assert!(
            text.starts_with(&format!(
                "Binary content ({content_type}, 8 bytes), not shown"
            )),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_bad_status_is_an_error_with_the_servers_words() {
    let answer = Answer::new(404, "text/html", "<style>p{}</style><p>It <i>moved</i>.");
    assert_has(
        &fetched(answer).await.unwrap_err(),
        "HTTP 404 Not Found\nIt *moved*.",
    );
}

#[tokio::test]
async fn an_empty_page_says_so() {
    assert_has(
        &fetched(Answer::html("<div id=app></div><script>a()</script>"))
            .await
            .unwrap(),
        "may need JavaScript",
    );
    assert_eq!(
        fetched(Answer::status(204)).await.unwrap(),
        "[HTTP 204 No Content, with no content.]"
    );
}

#[tokio::test]
async fn pages_join_to_the_whole_text_from_one_download() {
    let text = "one line of é\n".repeat(30) + &"é".repeat(200);
    let server = Server::script([
        Answer::new(200, "text/plain", text.clone()),
        Answer::html("changed"),
    ])
    .await;
    let tools = web::tools(Web::new().guard(allowing(&server)).page_bytes(101));
    let page = |number: usize| {
        outcome(
            &tools,
            "fetch_url",
            json!({"url": server.url("/"), "page": number}),
        )
    };
    let (mut joined, mut number) = (String::new(), 1);
    loop {
        let result = page(number).await.unwrap();
        let (part, note) = result.rsplit_once("\n\n[").unwrap();
        assert!(part.len() <= 101);
        joined += part;
        number += 1;
        if !note.contains(&format!("page={number} ")) {
            break;
        }
    }
    assert_eq!(joined, text);
    assert_has(
        &page(number).await.unwrap_err(),
        &format!("the last page is {}", number - 1),
    );
    assert_eq!(server.requests().len(), 1);
    assert_eq!(page(1).await.unwrap(), "changed");
    assert_has(&page(2).await.unwrap_err(), "the last page is 1");
}
