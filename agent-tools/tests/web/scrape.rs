use super::support::assert_has;
use super::*;

async fn scrape(html: &str, arguments: Value) -> Value {
    let text = on_page("scrape_structured", Answer::html(html), arguments)
        .await
        .unwrap();
    serde_json::from_str(&text).unwrap()
}

#[tokio::test]
async fn spanned_cells_stay_in_their_columns() {
    let html = "<h2>Sales</h2><table>
        <thead><tr><th rowspan=2>Region<th colspan=2>2026<tr><th>Q1<th>Q2</thead>
        <tfoot><tr><th>All<td>9<td></tfoot>
        <tbody><tr><th rowspan=0>North<td colspan='2px'>n/a<tr><td>1<td hidden>x<td>2</tbody></table>";
    let expected = json!([{
        "title": "Sales",
        "headers": ["Region", "2026 / Q1", "2026 / Q2"],
        "total_rows": 3,
        "rows": [["North", "n/a", "n/a"], ["North", "1", "2"], ["All", "9", ""]],
    }]);
    assert_eq!(scrape(html, json!({})).await["tables"], expected);
}

#[tokio::test]
async fn lists_keep_their_items_apart() {
    let html = "<nav><ul><li><a href=/>Home</a></ul></nav>
        <ul><li>2<script>x</script></li><li>5<ol><li>a<li>b</ol></li></ul><dl><dt>A<dt>B<dd>c</dl>";
    let expected =
        json!([{"items": ["2", "5"]}, {"title": "5", "items": ["a", "b"]}, {"items": ["A, B: c"]}]);
    assert_eq!(scrape(html, json!({})).await["lists"], expected);
}

#[tokio::test]
async fn prices_are_read_or_left_open_but_never_guessed() {
    for (html, expected) in [
        ("Only $1,299.00.", json!([["$1,299.00", "1299.00"]])),
        (
            "1.299,50&nbsp;€ or 1 299 kr",
            json!([["1.299,50 €", "1299.50"], ["1 299 kr", "1299"]]),
        ),
        (
            "€1.299, $3.499 and $2 million",
            json!([["€1.299", null], ["$3.499", null], ["$2 million", null]]),
        ),
        (
            "<span>$</span>19<sup>99</sup>",
            json!([["$19^99", "19.99"]]),
        ),
        (
            "$5-$10, less -$2",
            json!([["$5", "5"], ["$10", "10"], ["-$2", "-2"]]),
        ),
        (
            "2 $5 tickets, 3 € 4 €",
            json!([["$5", "5"], ["3 €", "3"], ["4 €", "4"]]),
        ),
        (
            "₹1,00,000 or 15,000원 or CHF 1'250.05",
            json!([
                ["₹1,00,000", "100000"],
                ["15,000원", "15000"],
                ["CHF 1'250.05", "1250.05"]
            ]),
        ),
        (
            "In 2026, 5 EUROPEAN firms ran <code>echo $1</code>",
            json!([]),
        ),
        (
            "$2 Million, $3b, $4MM, 5 Mio. €, ₹6 crores, ₩7억, $8 more",
            json!([
                ["$2 Million", null],
                ["$3b", null],
                ["$4MM", null],
                ["5 Mio. €", null],
                ["₹6 crores", null],
                ["₩7억", null],
                ["$8", "8"]
            ]),
        ),
        (
            "1万5000円, 3만 5000원, only .99 €",
            json!([["5000円", null], ["5000원", null], ["99 €", null]]),
        ),
        (
            "Quantity 2 $ 5.00; May 2026 EUR 500",
            json!([["$ 5.00", "5.00"], ["2026 EUR", null]]),
        ),
        ("$19<sup>.99</sup>", json!([["$19.99", "19.99"]])),
        (
            "<meta itemprop=price content=7.50>",
            json!([["7.50", "7.50"]]),
        ),
    ] {
        let result = scrape(html, json!({})).await;
        let prices = result["prices"].as_array().unwrap().iter();
        let found: Value = prices
            .map(|price| json!([price["text"], price["amount"]]))
            .collect();
        assert_eq!(found, expected, "{html}");
    }
    let prices = &scrape("<h3>Lamp</h3><p><del>£20</del> £15", json!({})).await["prices"];
    assert_eq!(prices[0]["struck_out"], true);
    assert_eq!(
        prices[1],
        json!({"text": "£15", "amount": "15", "currency": "£", "context": "Lamp ~~£20~~ £15"})
    );
}

#[tokio::test]
async fn json_ld_keeps_every_digit_and_reports_a_broken_block() {
    let html = r#"<script type="application/ld+json">{ "z": "a \" b\\", "sku": 12345678901234567890.10 }</script>
        <script type="application/ld+json">{oops}</script>"#;
    let text = on_page("scrape_structured", Answer::html(html), json!({}))
        .await
        .unwrap();
    assert_has(
        &text,
        r#""json_ld":[{"z":"a \" b\\","sku":12345678901234567890.10},{"error":"not valid JSON"#,
    );
}

#[tokio::test]
async fn a_selector_gives_text_attributes_and_rows() {
    let html = "<nav><a class=x href=b>B<script>c</script></a></nav><ul class=x><li>2<li>5</ul><table class=x><tr><td>1<td>2</table>";
    let expected = json!({"url": "SITE/dir/page", "total_matches": 3, "matches": [
        {"tag": "a", "text": "B", "attributes": {"class": "x", "href": "SITE/dir/b"}},
        {"tag": "ul", "text": "2\n5", "attributes": {"class": "x"}},
        {"tag": "table", "attributes": {"class": "x"}, "headers": [], "total_rows": 1, "rows": [["1", "2"]]},
    ]});
    assert_eq!(scrape(html, json!({"css_selector": ".x"})).await, expected);
    assert_eq!(
        scrape(html, json!({"css_selector": "tr"})).await["matches"][0]["text"],
        "1 | 2"
    );
    assert_eq!(
        scrape(html, json!({"css_selector": "script"})).await["matches"][0]["text"],
        "c"
    );
}

#[tokio::test]
async fn a_bad_selector_is_an_error_and_no_match_is_not() {
    let (server, tools) = site(Answer::html("<td>")).await;
    for selector in [
        "td[",
        "a[href",
        "//td",
        "td::text",
        "a,",
        &":not(".repeat(100),
    ] {
        let arguments = json!({"url": server.url("/"), "css_selector": selector});
        assert_has(
            &outcome(&tools, "scrape_structured", arguments)
                .await
                .unwrap_err(),
            "selector",
        );
    }
    assert!(server.requests().is_empty());
    assert_eq!(
        scrape("<p>", json!({"css_selector": "td"})).await["total_matches"],
        0
    );
    let error = on_page("scrape_structured", Answer::json(200, "{}"), json!({}))
        .await
        .unwrap_err();
    assert_has(&error, "not an HTML page (application/json, 2 bytes)");
}

#[tokio::test]
async fn a_long_table_comes_whole_in_pages_of_valid_json() {
    let rows: String = (0..700)
        .map(|n| format!("<tr><td>{n}<td>{}", "\"".repeat(40)))
        .collect();
    let html = format!("<table><tr><th>N<th>Text{rows}</table><ul><li>after</ul>");
    for (selector, key) in [(None, "tables"), (Some("table"), "matches")] {
        let (mut numbers, mut page, mut pages) = (Vec::new(), json!(1), 0);
        while !page.is_null() {
            let result = scrape(&html, json!({"page": page, "css_selector": selector})).await;
            assert_eq!(result[key][0]["headers"], json!(["N", "Text"]));
            assert_eq!(
                result["lists"][0].is_object(),
                page == 1 && selector.is_none()
            );
            let rows = result[key][0]["rows"].as_array().unwrap().iter();
            numbers.extend(rows.map(|row| row[0].as_str().unwrap().parse::<i32>().unwrap()));
            page = result["next_page"].clone();
            pages += 1;
        }
        assert!(pages > 1);
        assert_eq!(numbers, (0..700).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn the_largest_entries_still_make_whole_json() {
    let long = "\"".repeat(30_000);
    let html = format!(
        "<title>{long}</title><h1>{long}</h1><table><tr><th>{long}<tr><td>{long}</table><dl><dt>{long}<dd>{long}</dl>\
         <script type=application/ld+json>{long}</script><p title='{long}'>{long} $5"
    );
    assert_eq!(scrape(&html, json!({})).await["tables"][0]["total_rows"], 1);
    assert_eq!(
        scrape(&html, json!({"css_selector": "p"})).await["total_matches"],
        1
    );
}

#[tokio::test]
async fn a_spanning_cell_is_read_once_and_not_for_each_place() {
    let html = format!(
        "<table><tr>{}<tr><td colspan=1000 rowspan=0>x{}{}</table>",
        "<th>h".repeat(1000),
        "<i></i>".repeat(20_000),
        "<tr>".repeat(20)
    );
    let started = std::time::Instant::now();
    let result = scrape(&html, json!({})).await;
    assert_eq!(result["tables"][0]["rows"][2][999], "x");
    assert!(started.elapsed().as_secs() < 10);
}

#[tokio::test]
async fn a_selector_whose_cost_multiplies_is_refused_and_usual_ones_are_not() {
    let html = "<h2>a</h2><p class='b c' title='(( ~ x y'><a>d</a></p>";
    for selector in [
        ":is(:is(x *) *) *",
        ":not(x ~ *) ~ p",
        "/*))*/:is(:is(x *) *)",
    ] {
        let arguments = json!({"css_selector": selector});
        let error = on_page("scrape_structured", Answer::html(html), arguments).await;
        assert_has(&error.unwrap_err(), "could take too long");
    }
    for selector in [
        "h2 ~ p",
        "a:not(nav a)",
        "p:has( > a:not(.x, .y) )",
        "p:not(:nth-child(2n + 1))",
        "p:not(:not([class~=b][title='(( ~ x y']))",
    ] {
        let result = scrape(html, json!({"css_selector": selector})).await;
        assert_eq!(result["total_matches"], 1, "{selector}");
    }
}
