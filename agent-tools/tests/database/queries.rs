use serde_json::json;

use crate::fixture::{Fixture, rows_of};

on_every_engine!(
    ordinary_reads_work,
    nothing_but_one_read_runs,
    repeated_column_names_stay_apart,
    parameters_are_bound_by_position,
    unknown_names_get_the_real_ones,
    a_changed_schema_is_seen,
    many_calls_share_the_pool,
);

async fn ordinary_reads_work(db: Fixture) {
    assert_eq!(
        db.query("SELECT id, name FROM stock ORDER BY qty DESC")
            .await,
        r#"{"row_count":3,"columns":["id","name"],"rows":[[3,"gear"],[2,"nut"],[1,"bolt"]]}"#
    );
    assert_eq!(
        db.query("SELECT id FROM stock WHERE id < 0").await,
        r#"{"row_count":0,"columns":["id"],"rows":[]}"#
    );
    for (sql, rows) in [
        ("WITH t AS (SELECT 1 AS x) SELECT x FROM t", "[[1]]"),
        ("-- delete nothing\n/* drop; */ SELECT 2", "[[2]]"),
        (
            "SELECT updated_at FROM stock WHERE id = 1;\r\n",
            r#"[["monday"]]"#,
        ),
        (
            "SELECT 'a; DROP TABLE stock' ; -- done",
            r#"[["a; DROP TABLE stock"]]"#,
        ),
        ("SELECT 3 -- no newline", "[[3]]"),
        ("VALUES (1, NULL)", "[[1,null]]"),
    ] {
        assert_eq!(db.rows(sql).await, rows, "{sql}");
    }
    let explain = db.pick("EXPLAIN QUERY PLAN", "EXPLAIN");
    assert!(
        db.rows(&format!("{explain} SELECT * FROM stock"))
            .await
            .contains("stock")
    );
}

async fn nothing_but_one_read_runs(db: Fixture) {
    for sql in [
        "UPDATE stock SET qty = 0",
        "WITH t AS (SELECT 1) UPDATE stock SET qty = 0",
        "WITH t AS (SELECT 1) UPDATE stock SET qty = 0 RETURNING id",
        "DELETE FROM stock RETURNING *",
        "INSERT INTO stock (id, name) VALUES (9, 'x')",
        "DROP TABLE stock",
        "CREATE TEMP TABLE scratch (a INTEGER)",
        "BEGIN",
        "COMMIT",
        "VACUUM",
    ] {
        db.query_fails(sql, "read-only").await;
    }
    db.query_fails(
        "SELECT 1; DROP TABLE stock",
        db.pick("read-only", "one statement"),
    )
    .await;
    for sql in [
        "SELECT 1; SELECT 2",
        "",
        " -- nothing",
        ";",
        &"SELECT 1;".repeat(100_000),
    ] {
        db.query_fails(sql, "one statement").await;
    }
    db.query_fails("SELECT 1\0; DROP TABLE stock", "NUL").await;
    db.query_fails("SELECT 1) AS a, (SELECT 2", "syntax error")
        .await;
    db.query_fails(
        &format!("SELECT '{}'", "x".repeat(1_000_000)),
        "longer than",
    )
    .await;
    db.assert_untouched().await;
}

async fn repeated_column_names_stay_apart(db: Fixture) {
    let sql = "SELECT a.id, b.id, 7 AS id_2 FROM stock a JOIN stock b ON b.id = a.id + 2";
    assert_eq!(
        db.query(sql).await,
        r#"{"row_count":1,"columns":["id","id_3","id_2"],"rows":[[1,3,7]]}"#
    );
}

async fn parameters_are_bound_by_position(db: Fixture) {
    let awkward = r"x'); DROP TABLE stock; -- \' ? $1";
    for (sql, params, rows) in [
        (
            "SELECT id FROM stock WHERE name = ? AND qty > ?",
            json!(["nut", 19.5]),
            json!([[2]]),
        ),
        ("SELECT $2, $1, $2", json!([1, "b"]), json!([["b", 1, "b"]])),
        ("SELECT ?2, ?1", json!([1, 2]), json!([[2, 1]])),
        (
            "SELECT '?', ?, ?",
            json!([awkward, null]),
            json!([["?", awkward, null]]),
        ),
        (
            "SELECT id FROM stock WHERE closed = ?",
            json!(["2026-03-01"]),
            json!([[3]]),
        ),
        (
            "SELECT id FROM stock WHERE ? ORDER BY id LIMIT ?",
            json!([true, 1]),
            json!([[1]]),
        ),
        (
            "SELECT ? + 0",
            json!([9_007_199_254_740_993_i64]),
            json!([[9_007_199_254_740_993_i64]]),
        ),
    ] {
        let result = db
            .ok("query_database", json!({ "sql": sql, "params": params }))
            .await;
        assert_eq!(rows_of(&result), rows.to_string(), "{sql}");
    }
    for (sql, params) in [
        ("SELECT ?, ?", json!([1])),
        ("SELECT 1", json!([1])),
        ("SELECT $1", json!([])),
    ] {
        db.fails(
            "query_database",
            json!({ "sql": sql, "params": params }),
            "placeholder",
        )
        .await;
    }
    db.fails(
        "query_database",
        json!({ "sql": "SELECT ?", "params": [[1]] }),
        "params",
    )
    .await;
}

async fn unknown_names_get_the_real_ones(db: Fixture) {
    db.query_fails("SELECT * FROM stocks", "Tables: stock.")
        .await;
    for sql in ["SELECT amount FROM stock", r#"SELECT "amount" FROM Stock"#] {
        db.query_fails(
            sql,
            "Columns of stock: id (integer), name (text), qty (integer)",
        )
        .await;
    }
}

async fn a_changed_schema_is_seen(db: Fixture) {
    db.execute("CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1)")
        .await;
    assert_eq!(db.rows("SELECT * FROM t").await, "[[1]]");
    db.execute("ALTER TABLE t ADD COLUMN b INTEGER DEFAULT 2")
        .await;
    assert_eq!(db.rows("SELECT * FROM t").await, "[[1,2]]");
    db.execute("ALTER TABLE t ADD COLUMN c INTEGER").await;
    db.ok("insert_record", json!({ "table": "t", "data": { "c": 3 } }))
        .await;
}

async fn many_calls_share_the_pool(db: Fixture) {
    let db = &db;
    let calls = (100..130).map(|id| async move {
        db.ok(
            "insert_record",
            json!({ "table": "stock", "data": { "id": id, "name": "x" } }),
        )
        .await;
        assert_eq!(
            db.rows(&format!("SELECT id FROM stock WHERE id = {id}"))
                .await,
            format!("[[{id}]]")
        );
    });
    futures_util::future::join_all(calls).await;
}
