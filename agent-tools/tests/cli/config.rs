use serde_json::json;

use crate::support::{Answer, Server};
use crate::{User, chart, writing};

const CONFIG: [&str; 2] = ["--config", "a.toml"];

#[tokio::test]
async fn a_fault_is_named_with_its_line_and_no_password() {
    let user = User::new();
    for (text, cause) in [
        (
            "yes = true\nalow_host = []",
            "line 2: unknown field `alow_host`",
        ),
        ("[code]\n\nmemory = 1", "line 3: unknown field `memory`"),
        ("[run]\nmax_turns = 0", "line 2"),
        ("[web]\nallow_domain = []", "`allow_domain` is empty"),
        ("database = postgres://ann:hunter2@host/shop", "line 1"),
        (
            "[[credentials]]\norigin = 'https://a.test'\nenv = 'UNSET'",
            "UNSET",
        ),
    ] {
        user.write("a.toml", text);
        let ran = user.run(&["--config", "a.toml", "list"]).await;
        ran.shows(2, cause);
        assert!(!ran.err.contains("hunter2"));
    }
}

#[tokio::test]
async fn a_file_from_a_windows_editor_reads_the_same() {
    let user = User::new();
    user.write("café/a.txt", "found");
    let text = "\u{feff}# Settings\r\nroot = 'café'\r\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes().to_vec(), utf16] {
        user.write("a.toml", bytes);
        user.call(&CONFIG, "read_file", json!({"path": "a.txt"}))
            .await
            .shows(0, "found");
    }
    user.write("a.toml", b"root = 'caf\xe9'");
    user.call(&CONFIG, "read_file", json!({"path": "a.txt"}))
        .await
        .shows(2, "UTF-8");
}

#[tokio::test]
async fn paths_start_at_the_file_and_the_command_line_wins() {
    let user = User::new();
    user.write(
        "app/a.toml",
        "root = 'data'\ndatabase = 'sqlite:shop.db'\noutput_dir = '~/work/pictures'",
    );
    user.write("app/shop.db", "");
    user.write("app/data/a.txt", "from the file");
    user.write("other/a.txt", "from the flag");
    let (options, read) = (
        ["--config", "app/a.toml", "--root", "other"],
        json!({"path": "a.txt"}),
    );
    user.call(&options[..2], "read_file", read.clone())
        .await
        .shows(0, "from the file");
    user.call(&options, "read_file", read)
        .await
        .shows(0, "from the flag");
    user.call(&options, "query_database", json!({"sql": "SELECT 6 * 7"}))
        .await
        .shows(0, "[[42]]");
    user.call(&options, "render_chart", chart())
        .await
        .shows(0, "/work/pictures/");
}

#[tokio::test]
async fn read_only_leaves_no_tool_that_writes() {
    let user = User::new();
    user.write("shop.db", "");
    user.write("a.toml", "database = 'sqlite:shop.db'\ntools = ['database', 'files', 'code']\nfiles.read_only = true\nsql.read_only = true");
    assert_eq!(
        user.tools(&CONFIG).await,
        ["query_database", "read_file", "list_directory"]
    );
}

const PROTECTING: &str = "protect = ['kept.txt']\nrun.session = 'chat.json'";
const PROTECTED: [&str; 3] = ["a.toml", "chat.json", "kept.txt"];

#[tokio::test]
async fn write_file_cannot_change_the_settings_or_the_session() {
    let user = User::new();
    user.write("a.toml", PROTECTING);
    for path in PROTECTED {
        user.call(&CONFIG, "write_file", writing(path))
            .await
            .shows(1, "protected");
    }
    user.call(&CONFIG, "write_file", writing("free.txt"))
        .await
        .shows(0, "free.txt");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn code_cannot_change_the_settings_or_the_session() {
    let user = User::new();
    user.write("a.toml", PROTECTING);
    let command = format!(
        "for f in {} free.txt; do echo new > $f; done",
        PROTECTED.join(" ")
    );
    user.call(&CONFIG, "execute_bash", json!({"command": command}))
        .await
        .shows(0, "Read-only");
    assert_eq!(
        (&*user.read("a.toml"), &*user.read("free.txt")),
        (PROTECTING, "new\n")
    );
    assert!(!user.path("chat.json").exists() && !user.path("kept.txt").exists());
}

#[tokio::test]
async fn a_credential_comes_from_the_environment() {
    let server = Server::script([Answer::json(200, "{}")]).await;
    let (user, url) = (User::new().set("TOKEN", "sesame-1"), server.url(""));
    for (kind, header, sent) in [
        ("", "authorization", "Bearer sesame-1"),
        ("header = 'X-Key'", "x-key", "sesame-1"),
        ("user = 'ann'", "authorization", "Basic YW5uOnNlc2FtZS0x"),
    ] {
        user.write("a.toml", format!("allow_host = ['127.0.0.1']\n[[credentials]]\norigin = '{url}'\nenv = 'TOKEN'\n{kind}"));
        user.call(&CONFIG, "call_rest_api", json!({"url": url}))
            .await
            .shows(0, "200");
        assert_eq!(server.requests().last().unwrap().header(header), Some(sent));
    }
}

#[tokio::test]
async fn the_example_in_the_manual_is_accepted() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/program.md"))
            .unwrap();
    let example = manual
        .split("```toml")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let user = User::new().set("GITHUB_TOKEN", "token");
    user.write("a.toml", example);
    user.write("workspace/a.txt", "");
    user.write("shop.db", "");
    assert!(user.tools(&CONFIG).await.contains(&"insert_record".into()));
}

#[tokio::test]
async fn write_file_cannot_change_the_database() {
    let user = User::new().set("SHOP", "sqlite://shop.db");
    user.write("shop.db", "");
    for url in ["sqlite:shop.db", "env:SHOP"] {
        user.call(&["--database", url], "write_file", writing("shop.db"))
            .await
            .shows(1, "protected");
    }
    assert_eq!(user.read("shop.db"), "");
}

#[tokio::test]
async fn a_size_above_the_default_limit_on_a_result_holds() {
    let user = User::new();
    user.write("shop.db", "");
    user.write("long.txt", "a".repeat(400_000));
    user.write("a.toml", "database = 'sqlite:shop.db'\nsql.max_bytes = 300000\nfiles.max_read_bytes = 300000\n[code]\nisolation = 'none'\nmax_output_bytes = 150000");
    for (tool, arguments, end) in [
        (
            "read_file",
            json!({"path": "long.txt"}),
            "offset=300000 to read on.]\n",
        ),
        (
            "query_database",
            json!({"sql": "SELECT hex(zeroblob(140000))"}),
            "00\"]]}\n",
        ),
        (
            "execute_bash",
            json!({"command": "cat long.txt; cat long.txt >&2; exit 3"}),
            "[Exit code 3.]\n",
        ),
    ] {
        let text = user.call(&CONFIG, tool, arguments).await.out;
        assert!(
            text.len() > 280_000 && text.ends_with(end),
            "{tool}: {} bytes",
            text.len()
        );
    }
}
