use std::fs;

use agent_tools::files::Files;
use serde_json::json;

use crate::{Fixture, page};

fn project() -> Fixture {
    let f = Fixture::new();
    for name in ["z.py", "a.txt", "src/b.py", "src/deep/c.py", ".git/hook.py"] {
        f.put(name, "123");
    }
    f.link("src/up", "..");
    f
}

#[tokio::test]
async fn entries_are_sorted_and_named_from_the_root() {
    let f = project();
    assert_eq!(
        f.ok("list_directory", json!({"path": "."})).await,
        ".git/\na.txt\t3\nsrc/\nz.py\t3"
    );
    assert_eq!(
        f.ok("list_directory", json!({"path": "src", "recursive": true}))
            .await,
        "src/b.py\t3\nsrc/deep/\nsrc/deep/c.py\t3\nsrc/up\t-> .."
    );
}

#[tokio::test]
async fn patterns_match_names_or_paths() {
    let f = project();
    for (pattern, recursive, expected) in [
        ("*.py", true, "src/b.py\t3\nsrc/deep/c.py\t3\nz.py\t3"),
        ("**/*.py", false, "src/b.py\t3\nsrc/deep/c.py\t3\nz.py\t3"),
        ("*.{py,txt}", false, "a.txt\t3\nz.py\t3"),
        ("./src/*.py", false, "src/b.py\t3"),
        ("*/", false, ".git/\nsrc/"),
        ("*.rs", true, "[Nothing matches the pattern.]"),
    ] {
        let arguments = json!({"path": "", "pattern": pattern, "recursive": recursive});
        assert_eq!(
            f.ok("list_directory", arguments).await,
            expected,
            "{pattern}"
        );
    }
    for pattern in [
        "a[".into(),
        "/src/*".into(),
        "{".repeat(400) + &"}".repeat(400),
        "*".repeat(2000),
    ] {
        f.refuses(
            "list_directory",
            json!({"path": ".", "pattern": pattern}),
            "invalid `pattern`",
        )
        .await;
    }
}

#[tokio::test]
async fn a_flood_is_capped() {
    let f = project();
    for number in 0..50_000 {
        // Hard links are much quicker to make than files.
        let source = f.path(["z.py", "a.txt"][number % 2]);
        fs::hard_link(source, f.path(&format!("src/{number:05}.py"))).unwrap();
    }
    let result = f
        .ok(
            "list_directory",
            json!({"path": ".", "pattern": "*.py", "recursive": true}),
        )
        .await;
    let expected: Vec<_> = (0..1000)
        .map(|number| format!("src/{number:05}.py\t3"))
        .collect();
    assert_eq!(page(&result), (&*expected.join("\n"), Some(1000)));
}

#[tokio::test]
async fn pages_add_up_to_the_listing() {
    let f = Fixture::with(|root| Files::new(root).max_entries(2));
    for name in ["a/1", "a/2", "b/1", "c"] {
        f.put(name, "");
    }
    let (mut pages, mut next) = (Vec::new(), Some(0));
    while let Some(offset) = next {
        let result = f
            .ok(
                "list_directory",
                json!({"path": ".", "recursive": true, "offset": offset}),
            )
            .await;
        pages.push(page(&result).0.to_owned());
        next = page(&result).1;
    }
    assert_eq!(pages, ["a/\na/1\t0", "a/2\t0\nb/", "b/1\t0\nc\t0"]);
}

#[tokio::test]
async fn one_bad_entry_spoils_nothing_else() {
    let f = Fixture::new();
    f.put(&format!("{}lost.py", "d/".repeat(120)), "");
    f.put("two\nlines.py", "");
    f.link("gone.py", "nowhere");
    let result = f
        .ok(
            "list_directory",
            json!({"path": ".", "pattern": "*.py", "recursive": true}),
        )
        .await;
    let expected =
        "gone.py\t-> nowhere\n\"two\\nlines.py\"\t0\n[Folders not searched: 1, such as \"d/d/";
    assert!(result.starts_with(expected), "{result}");
}

#[tokio::test]
async fn a_pattern_that_repeats_the_path_is_explained() {
    let f = Fixture::new();
    f.put("data/a.csv", "");
    let arguments = json!({"path": "data", "pattern": "data/*.csv"});
    assert!(
        f.ok("list_directory", arguments)
            .await
            .contains("starts inside `path`")
    );
}
