use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use agent_core::Agent;
use agent_core::testing::{Reply, ScriptedModel};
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

#[tokio::test]
async fn the_calls_of_one_reply_see_the_writes_before_them() {
    let (mut reply, mut expected) = (Reply::new(), Vec::new());
    for content in ["x", "y"].repeat(10) {
        reply = reply
            .and_call(
                "write_file",
                json!({"path": "log", "content": content, "mode": "append"}),
            )
            .and_call("read_file", json!({"path": "log"}));
        expected.push(expected.last().cloned().unwrap_or(String::new()) + content);
    }
    let f = Fixture::new();
    let model = ScriptedModel::start([reply, Reply::text("Done.")])
        .await
        .unwrap();
    Agent::new(model.client())
        .tools(f.tools.clone())
        .run("Write.")
        .await
        .unwrap();
    let requests = model.requests();
    let results = requests[1].tool_results();
    let reads: Vec<_> = results
        .iter()
        .skip(1)
        .step_by(2)
        .map(|result| result.text.clone())
        .collect();
    assert_eq!(reads, expected);
}

#[tokio::test]
async fn an_append_never_mixes_encodings() {
    let f = Fixture::new();
    let append = |content| json!({"path": "a", "content": content, "mode": "append"});
    let filler = vec![b'x'; 200_000];
    for (old, content, reason) in [
        (b"M\xfcller\r\n".to_vec(), "Köln", "not UTF-8"),
        ([b"\xfc", &filler[..]].concat(), "Köln", "not UTF-8"),
        ([&filler[..], b"\xfc"].concat(), "Köln", "not UTF-8"),
        (b"PK\x03\x04\xff\0".to_vec(), "a,b", "binary"),
        (b"a\0b\0".to_vec(), "c", "wider encoding"),
    ] {
        f.put("a", &old);
        f.refuses("write_file", append(content), reason).await;
        assert_eq!(fs::read(f.path("a")).unwrap(), old);
    }
    f.put("a", b"M\xfcller,");
    f.ok("write_file", append("Bonn")).await;
    assert_eq!(fs::read(f.path("a")).unwrap(), b"M\xfcller,Bonn");
    // Both checked parts are cut inside a character.
    f.put("a", "€".repeat(50_000));
    f.ok("write_file", append("€")).await;
    assert_eq!(f.get("a"), "€".repeat(50_001));
}

#[tokio::test]
async fn a_home_or_drive_path_is_not_taken_for_a_name() {
    let f = Fixture::new();
    let write = |path| json!({"path": path, "content": "x"});
    for path in ["~/a", r"C:\Users\a", "c:/a"] {
        f.refuses("write_file", write(path), "outside the root")
            .await;
    }
    assert_eq!(fs::read_dir(f.path("")).unwrap().count(), 0);
    f.ok("write_file", write("~a")).await;
}

#[tokio::test]
async fn the_files_of_a_database_in_use_are_not_opened() {
    let f = Fixture::new();
    for name in ["data/shop", "data/shop-wal", "data/shop-shm", "great-wal"] {
        f.put(name, "old");
    }
    f.link("link", "data/shop");
    for path in ["data/shop", "data/shop-wal", "data/shop-shm", "link"] {
        f.refuses("read_file", json!({"path": path}), "in use")
            .await;
        for mode in ["overwrite", "append"] {
            let write = json!({"path": path, "content": "new", "mode": mode});
            f.refuses("write_file", write, "in use").await;
        }
        assert_eq!(f.get(path), "old");
    }
    assert_eq!(f.ok("read_file", json!({"path": "great-wal"})).await, "old");
}
