use agent_tools::database::{self, Database};
use serde_json::json;

use crate::fixture::{Engine, Fixture, client, server_url};

const ROLES: [Engine; 2] = [Engine::Postgres, Engine::PostgresSuperuser];

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn a_superuser_query_cannot_reach_the_servers_files() {
    let db = Fixture::new(Engine::PostgresSuperuser).await;
    // The function gets past the list of refused names, so only the server can stop it.
    db.execute(
        "CREATE FUNCTION regain(setting text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN
            PERFORM set_config(setting, session_user, true); RETURN pg_read_file('PG_VERSION');
         END $$;
         SELECT regain('role')",
    )
    .await;
    for (sql, expected) in [
        ("SELECT pg_read_file('PG_VERSION')", "permission denied"),
        ("SELECT * FROM pg_ls_dir('.')", "permission denied"),
        ("SELECT lo_import('PG_VERSION')", "permission denied"),
        ("SELECT lo_export(1, 'written')", "permission denied"),
        (
            "EXPLAIN ANALYZE SELECT pg_read_file('PG_VERSION')",
            "permission denied",
        ),
        ("SELECT regain('role')", "cannot set parameter"),
        (
            "SELECT regain('session_authorization')",
            "cannot set parameter",
        ),
        ("COPY stock TO PROGRAM 'cat > written'", "read-only"),
        ("SELECT rolpassword FROM pg_authid", "does not allow"),
    ] {
        db.query_fails(sql, expected).await;
    }
    assert_eq!(
        db.number("SELECT count(*) FROM pg_ls_dir('.') f WHERE f = 'written'")
            .await,
        0
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn a_superuser_query_never_silently_misses_rows() {
    let db = Fixture::new(Engine::PostgresSuperuser).await;
    db.execute("ALTER TABLE stock ENABLE ROW LEVEL SECURITY")
        .await;
    db.query_fails("SELECT * FROM stock", "row-level security")
        .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn a_query_leaves_nothing_behind() {
    for role in ROLES {
        let db = Fixture::new(role).await;
        db.execute(
            "CREATE SEQUENCE counter; GRANT ALL ON counter TO PUBLIC;
             CREATE FUNCTION wipe() RETURNS void LANGUAGE sql SECURITY DEFINER AS 'DELETE FROM stock'",
        )
        .await;
        for sql in [
            "WITH gone AS (DELETE FROM stock RETURNING id) SELECT * FROM gone",
            "SELECT * INTO copy FROM stock",
            "EXPLAIN ANALYZE DELETE FROM stock",
            "SELECT wipe()",
            "SELECT nextval('counter')",
            "DO $$ BEGIN DELETE FROM stock; END $$",
            "SET default_transaction_read_only = off",
            "SELECT PG_TERMINATE_BACKEND(pg_backend_pid())",
            r#"SELECT U&"\0070g_cancel_backend"(pg_backend_pid())"#,
        ] {
            db.query_fails(sql, "read-only").await;
        }
        db.query("SELECT pg_advisory_lock(1)").await;
        assert_eq!(
            db.number("SELECT pg_try_advisory_lock(1)::int::bigint")
                .await,
            1
        );
        db.assert_untouched().await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn every_type_is_shown_and_can_be_written() {
    for role in ROLES {
        let db = Fixture::new(role).await;
        db.execute("CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN cents AS numeric(9,2); CREATE SCHEMA lab").await;
        let cases = [
            ("numeric", "123456789012345678901234567890.1234567890"),
            ("numeric", r#""NaN""#),
            ("jsonb", r#"{"n": 1.000000000000000000001}"#),
            ("text[]", r#"["a\"b\\",null,"NULL","{,}"]"#),
            ("bigint[]", "[[1,9007199254740993],[3,4]]"),
            ("mood", r#""calm""#),
            ("cents", "1.50"),
            ("interval", r#""1 mon 02:00:00""#),
            ("int4range", r#""[1,5)""#),
            ("point", r#""(1,2)""#),
            ("bit(3)", r#""101""#),
        ];
        for (index, (declared, value)) in cases.into_iter().enumerate() {
            db.execute(&format!("CREATE TABLE lab.t{index} (v {declared})"))
                .await;
            db.ok(
                "insert_record",
                format!(r#"{{"table":"lab.t{index}","data":{{"v":{value}}}}}"#),
            )
            .await;
            assert_eq!(
                db.rows(&format!("TABLE lab.t{index}")).await,
                format!("[[{value}]]")
            );
        }
        let sql = "SELECT '2026-03-01T00:30+02'::timestamptz AT TIME ZONE 'UTC', ROW(1, 'a'), '{\"a\":1}'::jsonb ? 'a'";
        assert_eq!(
            db.rows(sql).await,
            r#"[["2026-02-28 22:30:00",{"f1":1,"f2":"a"},true]]"#
        );
        assert_eq!(db.rows("SHOW transaction_read_only").await, r#"[["on"]]"#);
        assert!(
            db.rows("EXPLAIN (FORMAT JSON) SELECT 1")
                .await
                .contains(r#""Node Type""#)
        );
        let by_mood =
            json!({ "sql": "SELECT count(*) FROM lab.t5 WHERE v = ?", "params": ["calm"] });
        assert!(db.ok("query_database", by_mood).await.contains("[[1]]"));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn a_time_that_the_server_would_alter_is_refused() {
    let db = Fixture::new(Engine::Postgres).await;
    db.execute("CREATE TABLE t (day date, local timestamp(3), instant timestamptz)")
        .await;
    let insert = |column: &str, value: &str| json!({ "table": "t", "data": { column: value } });
    db.fails("insert_record", insert("day", "01/02/2026"), "year first")
        .await;
    db.fails(
        "insert_record",
        insert("day", "2026-03-01T23:30:00"),
        "time of day",
    )
    .await;
    db.fails(
        "insert_record",
        insert("local", "2026-03-01T10:00:00+02:00"),
        "offset",
    )
    .await;
    db.ok("insert_record", insert("day", "2026-03-01T00:00:00Z"))
        .await;
    db.ok("insert_record", insert("local", "2026-03-01T10:00:00Z"))
        .await;
    db.ok(
        "insert_record",
        insert("instant", "2026-03-01T10:00:00+02:00"),
    )
    .await;
    assert_eq!(
        db.number("SELECT count(*) FROM t WHERE instant = '2026-03-01 08:00Z'")
            .await,
        1
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn a_role_that_may_only_insert_can_insert() {
    let db = Fixture::new(Engine::Postgres).await;
    db.execute("REVOKE SELECT ON stock FROM current_user").await;
    let insert = json!({ "table": "stock", "data": { "id": 4, "name": "x" } });
    assert_eq!(
        db.ok("insert_record", insert).await,
        r#"{"rows_inserted":1}"#
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn connections_are_reused_and_replaced_when_lost() {
    let db = Fixture::new(Engine::Postgres).await;
    let first = db.rows("SELECT pg_backend_pid()").await;
    db.query_fails("SELECT 1 / 0", "division by zero").await;
    assert_eq!(db.rows("SELECT pg_backend_pid()").await, first);
    let terminate = format!(
        "SELECT pg_terminate_backend({})",
        first.trim_matches(['[', ']'])
    );
    client(&db.url)
        .await
        .batch_execute(&terminate)
        .await
        .unwrap();
    assert_ne!(db.rows("SELECT pg_backend_pid()").await, first);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn tls_checks_the_authority_and_the_name() {
    let authority = std::env::var("TEST_POSTGRES_CA").unwrap();
    let mut db = Fixture::new(Engine::Postgres).await;
    let named = db.url.replace("127.0.0.1", "localhost");
    for mode in ["", "&sslmode=require", "&sslmode=verify-full"] {
        let secure = Database::connect(&format!("{named}?sslrootcert={authority}{mode}")).await;
        db.tools = database::tools(secure.unwrap());
        let sql = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
        assert_eq!(db.rows(sql).await, "[[true]]");
    }
    let unknown_authority = format!("{named}?sslmode=require");
    let wrong_name = format!("{}?sslrootcert={authority}", db.url);
    for url in [unknown_authority, wrong_name] {
        let message = Database::connect(&url).await.unwrap_err().to_string();
        assert!(
            message.contains("certificate") && message.contains("sslrootcert"),
            "{message}"
        );
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn the_password_is_never_shown() {
    let database = Database::connect(&server_url()).await.unwrap();
    assert!(!format!("{database:?}").contains("test-password"));
    let wrong = server_url().replace("test-password", "hunter2");
    let message = Database::connect(&wrong).await.unwrap_err().to_string();
    assert!(
        message.contains("authentication failed") && !message.contains("hunter2"),
        "{message}"
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn no_part_of_a_time_or_an_array_is_dropped() {
    let db = Fixture::new(Engine::Postgres).await;
    db.execute(
        "CREATE TABLE t (moment timestamp, clock time, prices numeric(6,2)[], days date[],
                         counts int[], hundreds numeric(6,-2), cash money)",
    )
    .await;
    let insert = |data| json!({ "table": "t", "data": data });
    for (data, expected) in [
        (json!({ "moment": "2026-03-01 10:00 PST" }), "zone"),
        (
            json!({ "moment": "2026-03-01T10:00:00 Asia/Tokyo" }),
            "zone",
        ),
        (json!({ "clock": "10:00+02:00" }), "offset"),
        (
            json!({ "clock": "2026-03-01 10:00" }),
            "date would be dropped",
        ),
        (json!({ "prices": [[1.5], [1.005]] }), "rounded"),
        (json!({ "days": ["01/02/2026"] }), "year first"),
        (json!({ "hundreds": 1234 }), "multiple of 1e2"),
        (json!({ "cash": 1.005 }), "rounded"),
    ] {
        db.fails("insert_record", insert(data), expected).await;
    }
    let whole = json!({
        "moment": "2026-03-01T10:00:00.5Z", "clock": "9:30 PM", "prices": [1.5, null],
        "days": ["2026-03-01"], "counts": [2.0], "hundreds": 1200,
    });
    db.ok("insert_record", insert(whole)).await;
    assert_eq!(
        db.rows("SELECT * FROM t").await,
        r#"[["2026-03-01 10:00:00.5","21:30:00",[1.50,null],["2026-03-01"],[2],1200,null]]"#
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
async fn a_placeholder_of_unknown_type_gets_advice_that_works() {
    let db = Fixture::new(Engine::Postgres).await;
    let query = |sql| json!({ "sql": sql, "params": [null] });
    db.fails("query_database", query("SELECT $1 IS NULL"), "$1::text")
        .await;
    db.ok("query_database", query("SELECT $1::text IS NULL"))
        .await;
}
