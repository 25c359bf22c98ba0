use agent_core::tool_set;
use agent_tools::database::insert_record;
use serde_json::{Value, json};

use crate::fixture::Fixture;

on_every_engine!(
    an_insert_returns_the_stored_row,
    conditions_select_exactly_their_rows,
    a_wide_update_is_rolled_back,
    awkward_names_are_quoted,
    wrong_names_get_the_real_ones,
    writes_can_be_limited_to_tables,
    a_broken_constraint_changes_nothing,
);

fn zero_qty(conditions: Value) -> Value {
    json!({ "table": "stock", "updates": { "qty": 0 }, "where": conditions })
}

async fn an_insert_returns_the_stored_row(db: Fixture) {
    let key = db.pick("INTEGER", "SERIAL");
    db.execute(&format!(
        "CREATE TABLE t (id {key} PRIMARY KEY, a TEXT, b TEXT DEFAULT 'new')"
    ))
    .await;
    assert_eq!(
        db.ok(
            "insert_record",
            json!({ "table": "T", "data": { "A": "x" } })
        )
        .await,
        r#"{"rows_inserted":1,"columns":["id","a","b"],"rows":[[1,"x","new"]]}"#
    );
    assert_eq!(db.number("SELECT count(*) FROM t WHERE a = 'x'").await, 1);
}

async fn conditions_select_exactly_their_rows(db: Fixture) {
    db.fails("update_record", zero_qty(json!({})), "`where` is empty")
        .await;
    db.fails(
        "update_record",
        zero_qty(json!({ "id": [1, 2] })),
        "plain value",
    )
    .await;
    db.fails(
        "update_record",
        zero_qty(json!({ "name": { "like": "%" } })),
        "plain value",
    )
    .await;
    for nothing in [
        json!({ "id": 1, "name": "nut" }),
        json!({ "name": "' OR ''='" }),
    ] {
        assert_eq!(
            db.ok("update_record", zero_qty(nothing)).await,
            r#"{"rows_changed":0}"#
        );
    }
    db.assert_untouched().await;
    let changed = db
        .ok("update_record", zero_qty(json!({ "closed": null })))
        .await;
    assert_eq!(changed, r#"{"rows_changed":2}"#);
    assert_eq!(db.number("SELECT sum(qty) FROM stock").await, 30);
}

async fn a_wide_update_is_rolled_back(mut db: Fixture) {
    let two_rows = zero_qty(json!({ "closed": null }));
    db.configure(|database| database.max_changed_rows(1));
    db.fails(
        "update_record",
        &two_rows,
        "would change 2 rows, and the limit is 1",
    )
    .await;
    db.assert_untouched().await;
    db.configure(|database| database.max_changed_rows(2));
    assert_eq!(
        db.ok("update_record", &two_rows).await,
        r#"{"rows_changed":2}"#
    );
}

async fn awkward_names_are_quoted(db: Fixture) {
    db.execute(r#"CREATE TABLE "order" ("unit ""net""" INTEGER, "a.b; $1 ?" TEXT, "Größe" TEXT)"#)
        .await;
    let data = json!({ "unit \"net\"": 1, "a.b; $1 ?": "x", "Größe": "L" });
    db.ok("insert_record", json!({ "table": "order", "data": data }))
        .await;
    let update = json!({ "table": "order", "updates": { "unit \"net\"": 2 }, "where": data });
    assert_eq!(
        db.ok("update_record", update).await,
        r#"{"rows_changed":1}"#
    );
    assert_eq!(
        db.rows(r#"SELECT * FROM "order""#).await,
        r#"[[2,"x","L"]]"#
    );
}

async fn wrong_names_get_the_real_ones(db: Fixture) {
    for sql in ["SHOW TABLES", ".tables", "\\dt"] {
        db.query_fails(sql, "Tables: stock.").await;
    }
    db.query_fails("DESCRIBE stock", "Columns of stock: id")
        .await;
    let catalog = db.pick("sqlite_schema", "pg_catalog.pg_class");
    for table in ["stocks", "stock; DROP TABLE stock", "", catalog] {
        let insert = json!({ "table": table, "data": { "id": 9 } });
        db.fails("insert_record", insert, "Writable tables: stock.")
            .await;
    }
    for (data, expected) in [
        (
            json!({ "amount": 1 }),
            "Columns of stock: id (integer), name (text)",
        ),
        (json!({ "qty": 1, "QTY": 2 }), "twice"),
        (json!({}), "`data` is empty"),
    ] {
        db.fails(
            "insert_record",
            json!({ "table": "stock", "data": data }),
            expected,
        )
        .await;
    }
    db.fails(
        "update_record",
        zero_qty(json!({ "1=1 OR id": 1 })),
        "unknown column",
    )
    .await;
    db.assert_untouched().await;
}

async fn writes_can_be_limited_to_tables(mut db: Fixture) {
    db.execute("CREATE TABLE notes (body TEXT)").await;
    db.configure(|database| database.writable_tables(["notes"]));
    let note = json!({ "table": "notes", "data": { "body": "x" } });
    db.ok("insert_record", &note).await;
    for table in ["stock", "STOCK", db.pick("main.stock", "public.stock")] {
        let update = json!({ "table": table, "updates": { "qty": 0 }, "where": { "id": 1 } });
        db.fails(
            "update_record",
            update,
            "stock is read-only. Writable tables: notes.",
        )
        .await;
    }
    db.assert_untouched().await;

    db.configure(|database| database.read_only());
    let offered = serde_json::to_value(&db.tools).unwrap();
    assert_eq!(
        (offered.as_array().unwrap().len(), &offered[0]["name"]),
        (1, &json!("query_database"))
    );
    db.tools = tool_set![insert_record(db.database.clone().read_only())];
    db.fails("insert_record", &note, "Writable tables: none.")
        .await;
}

async fn a_broken_constraint_changes_nothing(db: Fixture) {
    db.execute("CREATE TABLE line (item INTEGER REFERENCES stock DEFERRABLE INITIALLY DEFERRED)")
        .await;
    let line = |item: i32| json!({ "table": "line", "data": { "item": item } });
    db.fails(
        "insert_record",
        line(99),
        db.pick("FOREIGN KEY", "foreign key"),
    )
    .await;
    let duplicate = json!({ "table": "stock", "data": { "id": 1, "name": "x" } });
    db.fails(
        "insert_record",
        duplicate,
        db.pick("UNIQUE", "already exists"),
    )
    .await;
    db.ok("insert_record", line(1)).await;
    assert_eq!(db.number("SELECT count(*) FROM line").await, 1);
    db.assert_untouched().await;
}
