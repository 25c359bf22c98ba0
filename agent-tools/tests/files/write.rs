use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::{Fixture, utf16};

#[tokio::test]
async fn an_overwrite_keeps_the_bytes_the_mode_and_the_links() {
    let f = Fixture::new();
    f.put("run.sh", "a longer old content");
    fs::set_permissions(f.path("run.sh"), Permissions::from_mode(0o755)).unwrap();
    f.link("link", "run.sh");
    for (path, content) in [
        ("run.sh", "one\r\ntwo"),
        ("link", "three\r\n"),
        ("link", ""),
    ] {
        f.ok("write_file", json!({"path": path, "content": content}))
            .await;
        assert_eq!([f.get("run.sh"), f.get("link")], [content; 2]);
        assert_eq!(
            fs::metadata(f.path("run.sh")).unwrap().permissions().mode() & 0o7777,
            0o755
        );
    }
    assert!(f.path("link").is_symlink());
    assert_eq!(fs::read_dir(f.path("")).unwrap().count(), 2);
}

#[tokio::test]
async fn a_refused_call_leaves_the_old_content() {
    let f = Fixture::new();
    f.put("a", "old");
    f.refuses(
        "write_file",
        json!({"path": "a", "content": "x", "mod": "append"}),
        "mode",
    )
    .await;
    f.refuses(
        "write_file",
        json!({"path": "a/", "content": "x"}),
        "names a folder",
    )
    .await;
    fs::set_permissions(f.path("a"), Permissions::from_mode(0o444)).unwrap();
    f.refuses(
        "write_file",
        json!({"path": "a", "content": "x"}),
        "read-only",
    )
    .await;
    assert_eq!(f.get("a"), "old");
}

#[tokio::test]
async fn a_write_that_fails_halfway_leaves_the_old_content() {
    // A limit on file size stands in for a full disk. It binds a whole process, so the test reruns itself.
    if std::env::var_os("FILE_SIZE_IS_LIMITED").is_none() {
        let script = r#"trap '' XFSZ; ulimit -f 8; exec "$0" a_write_that_fails_halfway"#;
        let mut rerun = std::process::Command::new("sh");
        rerun
            .args(["-c", script])
            .arg(std::env::current_exe().unwrap());
        let output = rerun.env("FILE_SIZE_IS_LIMITED", "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }
    let f = Fixture::new();
    f.put("a", "old");
    for mode in ["overwrite", "append"] {
        f.refuses(
            "write_file",
            json!({"path": "a", "content": "x".repeat(20_000), "mode": mode}),
            "not written",
        )
        .await;
        assert_eq!(f.get("a"), "old");
        assert_eq!(fs::read_dir(f.path("")).unwrap().count(), 1);
    }
}

#[tokio::test]
async fn a_hard_link_carries_no_write_outside() {
    let f = Fixture::new();
    fs::hard_link(f.path("../box-old/a"), f.path("a")).unwrap();
    f.refuses(
        "write_file",
        json!({"path": "a", "content": "x", "mode": "append"}),
        "hard links",
    )
    .await;
    assert!(
        f.ok("write_file", json!({"path": "a", "content": "new"}))
            .await
            .contains("hard links")
    );
    assert_eq!([f.get("a"), f.get("../box-old/a")], ["new", "outside"]);
}

#[tokio::test]
async fn appending_creates_the_file_and_keeps_utf16_readable() {
    let f = Fixture::new();
    f.put("wide", utf16("\u{feff}", u16::to_le_bytes));
    for path in ["new/deep/log", "wide"] {
        for content in ["é", "y"] {
            f.ok(
                "write_file",
                json!({"path": path, "content": content, "mode": "append"}),
            )
            .await;
        }
        assert_eq!(f.ok("read_file", json!({"path": path})).await, "éy");
    }
}

#[test]
fn only_writing_runs_alone() {
    let f = Fixture::new();
    let marks: Vec<_> = f
        .tools
        .iter()
        .map(|tool| (tool.name(), tool.is_exclusive(), tool.is_read_only()))
        .collect();
    assert_eq!(
        marks,
        [
            ("read_file", false, true),
            ("write_file", true, false),
            ("list_directory", false, true)
        ]
    );
}
