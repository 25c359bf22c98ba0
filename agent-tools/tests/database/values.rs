use serde_json::json;

use crate::fixture::{Fixture, rows_of};

on_every_engine!(
    stored_values_come_out_unchanged,
    values_survive_a_round_trip,
    random_numbers_and_text_survive,
    a_value_that_would_change_is_refused,
);

async fn create_table(db: &Fixture) {
    let (uuid, blob) = db.pick(("TEXT", "BLOB"), ("UUID", "BYTEA"));
    db.execute(&format!(
        "CREATE TABLE v (big BIGINT, price DECIMAL(10,2), day DATE, moment TIMESTAMP, id {uuid},
                         data {blob}, flag BOOLEAN, ratio DOUBLE PRECISION, note TEXT)"
    ))
    .await;
}

async fn stored_values_come_out_unchanged(db: Fixture) {
    create_table(&db).await;
    let (bytes, infinity) = db.pick(("x'00ff10'", "9e999"), (r"'\x00ff10'", "'Infinity'"));
    db.execute(&format!(
        "INSERT INTO v VALUES (9007199254740993, 19.90, '2026-03-01', '2026-03-01 00:30:00.123456',
            'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', {bytes}, true, {infinity}, '')"
    ))
    .await;
    assert_eq!(
        db.rows("SELECT * FROM v").await,
        r#"[[9007199254740993,19.90,"2026-03-01","2026-03-01 00:30:00.123456","a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",{"base64":"AP8Q"},true,"Infinity",""]]"#
    );
}

async fn values_survive_a_round_trip(db: Fixture) {
    create_table(&db).await;
    for (column, given, shown) in [
        ("big", "9007199254740993", "9007199254740993"),
        ("big", r#""-9223372036854775808""#, "-9223372036854775808"),
        ("big", "5.0", "5"),
        ("big", "-1.2345678901234568e18", "-1234567890123456800"),
        ("big", "9007199254740993.0", "9007199254740993"),
        ("price", "19.90", "19.90"),
        ("price", r#""0.10""#, "0.10"),
        ("price", "5", "5.00"),
        ("day", r#""2026-03-01""#, r#""2026-03-01""#),
        ("data", r#"{"base64":"AP8Q"}"#, r#"{"base64":"AP8Q"}"#),
        ("data", r#"{"base64":""}"#, r#"{"base64":""}"#),
        ("note", r#""""#, r#""""#),
        ("flag", "false", "false"),
        ("ratio", "0.30000000000000004", "0.30000000000000004"),
        (
            "note",
            "12345678901234567890.1234567890",
            r#""12345678901234567890.1234567890""#,
        ),
        ("note", r#""007""#, r#""007""#),
        ("note", r#""null""#, r#""null""#),
        ("note", "true", r#""true""#),
        ("note", "null", "null"),
    ] {
        db.execute("DELETE FROM v").await;
        let fields = format!(r#"{{"{column}":{given}}}"#);
        db.ok(
            "insert_record",
            format!(r#"{{"table":"v","data":{fields}}}"#),
        )
        .await;
        let update = format!(r#"{{"table":"v","updates":{fields},"where":{fields}}}"#);
        assert_eq!(
            db.ok("update_record", update).await,
            r#"{"rows_changed":1}"#,
            "{fields}"
        );
        assert_eq!(
            db.rows(&format!("SELECT {column} FROM v")).await,
            format!("[[{shown}]]")
        );
    }
}

async fn random_numbers_and_text_survive(db: Fixture) {
    create_table(&db).await;
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..25 {
        let big = random.i64(..);
        let ratio = (random.f64() - 0.5) * 10_f64.powi(random.i32(-300..300));
        let note: String = (0..20).map(|_| random.char('\u{1}'..'\u{180}')).collect();
        let data = json!({ "big": big, "ratio": ratio, "note": note });
        db.ok("insert_record", json!({ "table": "v", "data": data }))
            .await;

        let sql = "SELECT big, note, ratio FROM v WHERE big = ? AND note = ?";
        let rows = rows_of(
            &db.ok(
                "query_database",
                json!({ "sql": sql, "params": [big, note] }),
            )
            .await,
        );
        let shown = rows
            .strip_prefix(&format!("[[{big},{},", json!(note)))
            .unwrap();
        assert_eq!(shown.trim_end_matches(']').parse(), Ok(ratio));
    }
}

async fn a_value_that_would_change_is_refused(db: Fixture) {
    create_table(&db).await;
    for (fields, expected) in [
        (r#"{"price":"1234567.123456789012345678"}"#, "round"),
        (r#"{"price":1234567.123456789012345678}"#, "round"),
        (
            r#"{"big":92233720368547758081}"#,
            db.pick("round", "out of range"),
        ),
        (
            r#"{"big":"big + 1"}"#,
            db.pick("give a number", "invalid input"),
        ),
        (
            r#"{"price":"1,234.50"}"#,
            db.pick("give a number", "invalid input"),
        ),
        (
            r#"{"big":{"increment":1}}"#,
            db.pick("plain value", "invalid input"),
        ),
        (r#"{"data":{"base64":"not base64"}}"#, "standard base64"),
    ] {
        db.fails(
            "insert_record",
            format!(r#"{{"table":"v","data":{fields}}}"#),
            expected,
        )
        .await;
    }
    assert_eq!(db.number("SELECT count(*) FROM v").await, 0);
}
