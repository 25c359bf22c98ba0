use super::support::assert_has;
use super::*;

async fn check(cases: &[(&str, &str)]) {
    for (html, expected) in cases {
        assert_eq!(
            fetched(Answer::html(*html)).await.unwrap(),
            *expected,
            "{html}"
        );
    }
}

#[tokio::test]
async fn blocks() {
    check(&[
        (
            "<pre><span class=linenos>1</span>2 + 3</pre><button class=copy>Copy</button>",
            "```\n2 + 3\n```",
        ),
        (
            "<title> A &amp; B </title><h1>One</h1><p>a\n b<br>c<h3>Three</h3>",
            "Title: A & B\n\n# One\n\na b\nc\n\n### Three",
        ),
        (
            "<ul><li>2</li><script>var x</script><li>5</li></ul>",
            "- 2\n- 5",
        ),
        (
            "<ol start=9><li><p>a<ul><li>b</ul><li><li>c</ol>d",
            "9. a\n   - b\n11. c\n\nd",
        ),
        ("a<blockquote>b<br>c</blockquote>d", "a\n\n> b\n> c\n\nd"),
        ("<dl><dt>a<dd>b</dl>", "a\n: b"),
        (
            "<div>2</div><div>5</div><button>a</button><button>b</button>",
            "2\n5\na b",
        ),
        (
            "<pre><code class=language-rust>fn a() {\n\n    <b>b</b>(&amp;c)\n}\n</code></pre>",
            "```rust\nfn a() {\n\n    b(&c)\n}\n```",
        ),
        (
            "<ul><li>a<pre>```\n b</pre></ul>",
            "- a\n  ````\n  ```\n   b\n  ````",
        ),
    ])
    .await;
}

#[tokio::test]
async fn spans() {
    check(&[
        (
            "a<b> b </b>c<i></i> <code>d<b>e</b></code> <code>`</code>",
            "a **b** c `de` `` ` ``",
        ),
        (
            "10<sup>2</sup> e<sup>x+1</sup> H<sub>2</sub>O 1<sup>st</sup> <del>$9</del>",
            "10^2 e^(x+1) H_2O 1st ~~$9~~",
        ),
        (
            "<a href='../a b'>A</a> <a href=#b>B</a> <a href='javascript:c()'>C</a> <a href=d></a>",
            "[A](SITE/a%20b) B C",
        ),
        (
            "<base href=/other/><a href=a><code>A</code></a>",
            "[`A`](SITE/other/a)",
        ),
        (
            "<img src=a.png alt=A><img src=b.png> <img src='data:,c' alt=C>",
            "![A](SITE/dir/a.png) C",
        ),
        ("<h2>Name<a href=#name>¶</a></h2>a\u{1b}b", "## Name\n\na b"),
    ])
    .await;
}

#[tokio::test]
async fn tables() {
    check(&[
        (
            "<table><tr><th>A<th>B<th>C<tr><td colspan=2>x<td rowspan=2>y|z<tr><td>1<td>2<tr><td colspan=99>note</table>",
            "| A | B | C |\n|---|---|---|\n| x | x | y\\|z |\n| 1 | 2 | y\\|z |\n| note |  |  |",
        ),
        ("<table><caption>T</caption><tr><td>1<br>2<td>3<tr><td>4</table>", "T\n\n|  |  |\n|---|---|\n| 1 2 | 3 |\n| 4 |  |"),
        ("<table><tr><td><h1>A</h1><td><table><tr><th>B<tr><td>1</table></table>", "# A\n\n| B |\n|---|\n| 1 |"),
    ])
    .await;
}

#[tokio::test]
async fn menus_and_hidden_parts_go_but_content_stays() {
    check(&[
        ("<nav><a href=/>Home</a></nav><div class=site-menu><a href=/a>Shop</a></div><p>a<p hidden>b<p style='display: none'>c", "a"),
        ("<div class=menu>Soup of the day, see <a href=#a>below</a></div><footer>Open from 9</footer>", "Soup of the day, see below\n\nOpen from 9"),
        ("<nav><a href=#a>Home</a><main>An unclosed menu holds this</main>", "Home\n\nAn unclosed menu holds this"),
        ("<nav><a href=/a>Only an index</a></nav>", "[Only an index](SITE/a)"),
        ("<form><p>a</p><div role=tabpanel hidden>b</div><noscript>c</noscript></form>", "a\n\nb\nc"),
    ])
    .await;
}

#[tokio::test]
async fn extreme_nesting_is_cut_short_and_said() {
    let html = format!("<p>start</p>{}end", "<div><b>".repeat(100_000));
    let text = fetched(Answer::html(html)).await.unwrap();
    assert_eq!(
        text,
        "start\n\n[The content is partial: its elements are nested more than 2000 deep.]"
    );
    assert_has(
        &fetched(Answer::html("<font>a ".repeat(1500) + "end"))
            .await
            .unwrap(),
        "a a end",
    );
}

#[tokio::test]
async fn no_word_is_lost_or_glued_in_tag_soup() {
    let tags: Vec<_> =
        "p div ul ol li table tr td th thead tfoot caption b i a code pre h2 blockquote dl dd sup"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(6);
    let pages: Vec<String> = (0..150)
        .map(|_| {
            let mut piece = |word| {
                let tag = tags[random.usize(..tags.len())];
                let (slash, span) = (["", "", "/"][random.usize(..3)], random.u8(..4));
                format!(
                    "<{slash}{tag} colspan={span} rowspan={}> w{word}; ",
                    random.u8(..3)
                )
            };
            (0..40).map(&mut piece).collect()
        })
        .collect();
    let served = pages.clone();
    let server = Server::start(move |request| {
        Answer::html(served[request.path[1..].parse::<usize>().unwrap()].clone())
    })
    .await;
    let tools = web::tools(Web::new().guard(allowing(&server)));
    for (index, html) in pages.iter().enumerate() {
        let url = server.url(&format!("/{index}"));
        let text = fetch(&tools, &url).await.unwrap();
        for word in 0..40 {
            assert!(
                text.contains(&format!("w{word};")),
                "w{word} of {html}\n{text}"
            );
        }
        assert!(!text.contains(";w"), "{html}\n{text}");
        outcome(&tools, "scrape_structured", json!({ "url": url }))
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn formulas_and_countdowns_keep_their_numbers() {
    check(&[
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>x</mi></math>", "(1/2)x"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup></math>", "10^3"),
        (
            "<math><semantics><mfrac><mrow><mi>a</mi><mo>+</mo><msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup></mrow>\
             <msqrt><mn>2</mn><mi>n</mi></msqrt></mfrac><annotation>tex</annotation></semantics></math>",
            "((a+x_i^2)/(√(2n)))",
        ),
        (
            "<math><mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd><mtd>4</mtd></mtr></mtable></math>",
            "1, 2; 3, 4",
        ),
        ("<ol reversed><li>c<li>b<li>a</ol>", "3. c\n2. b\n1. a"),
        ("<ol reversed start=10><li>j<li>i</ol>", "10. j\n9. i"),
    ])
    .await;
}
