use std::fs;

use agent_tools::Root;
use agent_tools::files::{self, Files};
use serde_json::json;

use crate::Fixture;

#[tokio::test]
async fn no_path_leaves_the_root() {
    let f = Fixture::new();
    let old = f.outer.path().join("box-old");
    f.link("relative", "../box-old");
    f.link("absolute", &old);
    f.link("dangling", "../box-old/new");
    let absolute = old.join("a");
    for path in [
        "../box-old/a",
        "relative/a",
        "absolute/new/b",
        "dangling",
        "x/../../new",
        "..",
        absolute.to_str().unwrap(),
    ] {
        f.refuses("read_file", json!({"path": path}), "outside the root")
            .await;
        f.refuses("list_directory", json!({"path": path}), "outside the root")
            .await;
        for mode in ["overwrite", "append"] {
            f.refuses(
                "write_file",
                json!({"path": path, "content": "x", "mode": mode}),
                "outside the root",
            )
            .await;
        }
    }
    assert_eq!(fs::read_dir(&old).unwrap().count(), 1);
    assert_eq!(fs::read_dir(f.outer.path()).unwrap().count(), 2);
    assert_eq!(fs::read_to_string(absolute).unwrap(), "outside");
}

#[tokio::test]
async fn every_spelling_of_a_path_inside_works() {
    let mut f = Fixture::new();
    f.link("../alias", "box");
    let alias = f.outer.path().join("alias");
    f.tools = files::tools(Files::new(Root::open(&alias).unwrap()));
    f.put("notes/a..b.txt", "hello");
    f.link("absolute", alias.join("notes"));
    let real = f.path("notes/a..b.txt").canonicalize().unwrap();
    for path in [
        "notes/a..b.txt".into(),
        "./notes/../notes//a..b.txt".into(),
        "absolute/a..b.txt".into(),
        "../box/notes/a..b.txt".into(),
        alias.join("notes/a..b.txt"),
        real,
    ] {
        assert_eq!(f.ok("read_file", json!({"path": path})).await, "hello");
    }
}

#[tokio::test]
async fn bad_paths_get_a_reason() {
    let f = Fixture::new();
    f.put("a", "");
    f.link("loop", "loop");
    let long = "x/".repeat(3000);
    for (path, reason) in [
        ("b", "does not exist"),
        (".", "is a folder"),
        ("a/b", "folder is needed"),
        ("loop", "form a loop"),
        ("a\0", "NUL"),
        (&long, "longer than"),
    ] {
        f.refuses("read_file", json!({"path": path}), reason).await;
    }
    assert!(
        Root::open(f.path("missing"))
            .unwrap_err()
            .to_string()
            .contains("missing")
    );
}

#[tokio::test]
async fn git_folders_are_not_written() {
    let f = Fixture::new();
    f.put("data/config", "old");
    f.put("sub/.git/config", "old");
    f.link(".git", "data");
    f.link("door", "sub/.git");
    for path in [
        ".git/config",
        "sub/.git/hooks/pre-commit",
        "door/config",
        "new/.GIT/config",
        "new/.git",
    ] {
        f.refuses(
            "write_file",
            json!({"path": path, "content": "x"}),
            ".git may",
        )
        .await;
    }
    f.refuses(
        "write_file",
        json!({"path": "data/config", "content": "x"}),
        "protected",
    )
    .await;
    assert!(!f.path("new").exists() && !f.path("sub/.git/hooks").exists());
    for path in [".gitignore", ".github/ci.yml"] {
        f.ok("write_file", json!({"path": path, "content": "x"}))
            .await;
    }
}

#[tokio::test]
async fn protected_paths_are_neither_changed_nor_created() {
    let f = Fixture::with(|root| {
        let at = root.path().to_owned();
        let paths = ["agent.toml", "state/chat.json", "../shortcut"];
        Files::new(
            paths
                .iter()
                .fold(root, |root, path| root.protect(at.join(path))),
        )
    });
    f.put("agent.toml", "old");
    f.link("door", "agent.toml");
    f.link("../shortcut", "box/later.json");
    for path in [
        "agent.toml",
        "Agent.TOML",
        "door",
        "state/chat.json",
        "state/chat.json/x",
        "later.json",
    ] {
        for mode in ["overwrite", "append"] {
            f.refuses(
                "write_file",
                json!({"path": path, "content": "x", "mode": mode}),
                "protected",
            )
            .await;
        }
    }
    assert_eq!(
        f.ok("read_file", json!({"path": "agent.toml"})).await,
        "old"
    );
    f.ok(
        "write_file",
        json!({"path": "state/other.json", "content": "x"}),
    )
    .await;
}

#[tokio::test]
async fn a_read_only_root_offers_and_allows_no_write() {
    let mut f = Fixture::with(|root| Files::new(root).read_only(true));
    assert!(
        !serde_json::to_string(&f.tools)
            .unwrap()
            .contains("write_file")
    );
    let state = Files::new(Root::open(f.path("")).unwrap()).read_only(true);
    f.tools = agent_core::tool_set![files::write_file(state)];
    f.refuses(
        "write_file",
        json!({"path": "a", "content": "x"}),
        "read-only",
    )
    .await;
    assert!(!f.path("a").exists());
}
