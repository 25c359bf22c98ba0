use std::time::Duration;

use agent_tools::database::Database;
use serde_json::json;

use crate::fixture::{Engine, Fixture};

#[tokio::test]
async fn a_query_creates_and_changes_no_file() {
    let db = Fixture::new(Engine::Sqlite).await;
    db.execute("CREATE TABLE tree_node (id INTEGER)").await;
    let before = std::fs::read(db.path()).unwrap();
    let other = db.folder.path().join("other.db").display().to_string();
    for sql in [
        &format!("ATTACH '{other}' AS other"),
        &format!("VACUUM INTO '{other}'"),
        "PRAGMA query_only = OFF",
        "PRAGMA user_version = 5",
        "PRAGMA journal_mode = WAL",
        "PRAGMA wal_checkpoint",
        "ANALYZE",
        "INSERT INTO tree_node VALUES (1) RETURNING id",
    ] {
        db.query_fails(sql, "read-only").await;
    }
    db.query_fails(
        &format!("SELECT load_extension('{other}')"),
        "not authorized",
    )
    .await;
    db.query_fails("SELECT zeroblob(900000000) || 'x'", "too big")
        .await;
    assert_eq!(std::fs::read(db.path()).unwrap(), before);
    assert_eq!(std::fs::read_dir(db.folder.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn schema_pragmas_and_virtual_tables_can_be_read() {
    let db = Fixture::new(Engine::Sqlite).await;
    db.execute(
        "PRAGMA journal_mode = WAL;
         CREATE VIRTUAL TABLE docs USING fts5(body);
         CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (1, 0, 5);
         CREATE VIEW names AS SELECT name FROM stock;",
    )
    .await;
    db.ok(
        "insert_record",
        json!({ "table": "docs", "data": { "body": "red fox" } }),
    )
    .await;
    assert_eq!(
        db.rows("SELECT body FROM docs WHERE docs MATCH 'fox'")
            .await,
        r#"[["red fox"]]"#
    );
    assert_eq!(db.rows("SELECT id FROM boxes WHERE low < 1").await, "[[1]]");
    assert_eq!(db.rows("SELECT value FROM json_each('[4]')").await, "[[4]]");
    assert!(
        db.rows("PRAGMA TABLE_INFO(stock)")
            .await
            .contains("updated_at")
    );
    let insert = json!({ "table": "names", "data": { "name": "x" } });
    db.fails(
        "insert_record",
        insert,
        "Writable tables: boxes, docs, stock.",
    )
    .await;
}

#[tokio::test]
async fn text_that_is_not_utf8_comes_out_as_bytes() {
    let db = Fixture::new(Engine::Sqlite).await;
    assert_eq!(
        db.rows("SELECT CAST(x'e9' AS TEXT) AS t").await,
        r#"[[{"base64":"6Q=="}]]"#
    );
}

#[tokio::test]
async fn a_write_that_is_dropped_while_it_waits_for_a_lock_is_not_committed() {
    let db = Fixture::new(Engine::Sqlite).await;
    let other = rusqlite::Connection::open(db.path()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let insert = |id: i32| json!({ "table": "stock", "data": { "id": id, "name": "x" } });
    let waiting = db.ok("insert_record", insert(4));
    assert!(
        tokio::time::timeout(Duration::from_millis(300), waiting)
            .await
            .is_err()
    );
    other.execute_batch("COMMIT").unwrap();
    // There is one writer, so this waits for the dropped call to end.
    db.ok("insert_record", insert(5)).await;
    assert_eq!(db.rows("SELECT id FROM stock WHERE id > 3").await, "[[5]]");
}

#[tokio::test]
async fn a_wrong_url_or_file_is_reported_and_nothing_is_created() {
    let folder = tempfile::tempdir().unwrap();
    let (missing, csv) = (
        folder.path().join("missing.db"),
        folder.path().join("data.csv"),
    );
    std::fs::write(&csv, "a,b\n1,2\n".repeat(100)).unwrap();
    for (url, expected) in [
        (
            format!("sqlite:{}", missing.display()),
            "existing database file",
        ),
        (format!("sqlite://{}", csv.display()), "not a database"),
        (
            "mysql://user:hunter2@host/name".to_owned(),
            "sqlite:PATH or postgres://",
        ),
        (
            "postgres://user:hunter2@localhost:port/name".to_owned(),
            "not valid",
        ),
    ] {
        let message = Database::connect(&url).await.unwrap_err().to_string();
        assert!(
            message.contains(expected) && !message.contains("hunter2"),
            "{message}"
        );
    }
    assert!(!missing.exists());
}

#[tokio::test]
async fn a_column_name_that_is_not_utf8_is_named_as_the_cause() {
    let db = Fixture::new(Engine::Sqlite).await;
    db.execute(
        "CREATE TABLE menu (id, cafX); INSERT INTO menu VALUES (1, 2); PRAGMA writable_schema = ON;
         UPDATE sqlite_schema SET sql = replace(sql, 'X', x'e9') WHERE name = 'menu'",
    )
    .await;
    let message = Database::connect(&db.url).await.unwrap_err().to_string();
    assert!(message.contains("not UTF-8 (menu: caf"), "{message}");
}

#[tokio::test]
async fn a_code_is_not_turned_into_a_number() {
    let db = Fixture::new(Engine::Sqlite).await;
    db.execute("CREATE TABLE t (code STRING)").await;
    let insert = |code| json!({ "table": "t", "data": { "code": code } });
    for code in ["01234", "+15550100", "12e3"] {
        db.fails("insert_record", insert(code), "TEXT column").await;
    }
    for code in ["0.5", "01-234", "1234"] {
        db.ok("insert_record", insert(code)).await;
    }
    assert_eq!(
        db.rows("SELECT * FROM t").await,
        r#"[[0.5],["01-234"],[1234]]"#
    );
}

#[tokio::test]
async fn the_mathematical_functions_are_there() {
    let db = Fixture::new(Engine::Sqlite).await;
    let sql = "SELECT sqrt(16), pow(2, '3'), floor(-1.5), ceil(9007199254740993), ceiling(' 2 '), trunc('2.7'), \
        log(100), log(2, 8), mod(-7, 4), degrees(pi()), sqrt(-1), ln(0), \
        log(1, 5), mod(1, 0), pow(1, NULL), exp('inf'), floor(x'31')";
    // What a build with SQLite's own functions gives.
    assert_eq!(
        db.rows(sql).await,
        "[[4.0,8.0,-2.0,9007199254740993,2,2.0,2.0,3.0,-3.0,180.0,null,null,null,null,null,null,null]]"
    );
    db.execute(
        "CREATE TRIGGER root AFTER INSERT ON stock
         BEGIN UPDATE stock SET qty = sqrt(qty) WHERE id = new.id; END",
    )
    .await;
    let data = json!({ "id": 4, "name": "tile", "qty": 81 });
    db.ok("insert_record", json!({ "table": "stock", "data": data }))
        .await;
    assert_eq!(db.number("SELECT qty FROM stock WHERE id = 4").await, 9);
}
