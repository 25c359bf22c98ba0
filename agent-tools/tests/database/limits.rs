use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fixture::{ENDLESS, Engine, Fixture};

on_every_engine!(
    the_row_cap_is_announced,
    the_byte_cap_keeps_whole_rows,
    a_huge_value_is_cut_and_labelled,
    the_deadline_stops_the_engine,
    a_dropped_call_stops_the_engine,
);

async fn page(db: &Fixture, sql: &str, max_bytes: usize) -> Value {
    let text = db.query(sql).await;
    assert!(text.len() <= max_bytes, "{} bytes", text.len());
    serde_json::from_str(&text).unwrap()
}

/// Fails unless the endless query on `stock` has really ended.
async fn assert_idle(db: &Fixture) {
    if db.engine == Engine::Sqlite {
        // A running reader would keep this lock from being granted.
        return db.execute("BEGIN EXCLUSIVE; COMMIT").await;
    }
    db.execute("BEGIN; SET LOCAL lock_timeout = '10s'; LOCK stock; COMMIT")
        .await;
}

fn endless_count() -> String {
    format!("SELECT count(*) FROM stock, ({ENDLESS}) AS endless")
}

async fn the_row_cap_is_announced(mut db: Fixture) {
    let endless = page(&db, ENDLESS, 50_000).await;
    assert_eq!(endless["row_count"], 200);
    assert_eq!(endless["rows"][199], json!([200]));
    assert!(endless["truncated"].as_str().unwrap().contains("OFFSET"));

    let own_limit = page(&db, &format!("{ENDLESS} LIMIT 500 OFFSET 200"), 50_000).await;
    assert_eq!(
        (&own_limit["row_count"], &own_limit["rows"][0]),
        (&json!(200), &json!([201]))
    );

    db.configure(|database| database.max_rows(3));
    assert!(!db.query("SELECT * FROM stock").await.contains("truncated"));
    db.configure(|database| database.max_rows(2));
    assert!(
        db.query("SELECT * FROM stock")
            .await
            .contains("more rows than these 2")
    );
}

async fn the_byte_cap_keeps_whole_rows(mut db: Fixture) {
    db.configure(|database| database.max_bytes(2_000));
    let text = "é".repeat(100);
    let page = page(
        &db,
        &format!("SELECT '{text}' AS t FROM ({ENDLESS}) AS e"),
        2_000,
    )
    .await;
    assert_eq!(page["rows"], json!(vec![[&text]; 8]));
    assert!(page["truncated"].as_str().unwrap().contains("more rows"));
}

async fn a_huge_value_is_cut_and_labelled(db: Fixture) {
    let text = "é\u{1}\"".repeat(40_000);
    let data = json!({ "id": 4, "name": text });
    let echo = db
        .ok("insert_record", json!({ "table": "stock", "data": data }))
        .await;
    assert!(
        echo.len() <= 4_000 && echo.starts_with(r#"{"rows_inserted":1,"#),
        "{echo}"
    );

    let page = page(&db, "SELECT id, name FROM stock ORDER BY id DESC", 50_000).await;
    let start = page["rows"][0][1]["starts_with"].as_str().unwrap();
    assert!(start.len() > 10_000 && text.starts_with(start));
    assert_eq!(page["rows"][0][0], 4);
    let note = page["truncated"].as_str().unwrap();
    assert!(
        note.contains("substr") && note.contains("more rows"),
        "{note}"
    );
}

async fn the_deadline_stops_the_engine(mut db: Fixture) {
    db.configure(|database| database.timeout(Duration::from_millis(200)));
    let started = Instant::now();
    db.query_fails(&endless_count(), "time limit of 200ms")
        .await;
    assert!(started.elapsed() < Duration::from_secs(10));
    assert_idle(&db).await;
    db.configure(|database| database);
    assert_eq!(db.rows("SELECT 1").await, "[[1]]");
}

async fn a_dropped_call_stops_the_engine(db: Fixture) {
    let sql = endless_count();
    assert!(
        tokio::time::timeout(Duration::from_millis(300), db.query(&sql))
            .await
            .is_err()
    );
    assert_idle(&db).await;
    assert_eq!(db.rows("SELECT 1").await, "[[1]]");
}
