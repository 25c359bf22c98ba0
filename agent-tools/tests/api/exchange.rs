//! `get_exchange_rate`. The rates are made up, in the shape of Frankfurter's OpenAPI file.

use agent_tools::api::{self, Api, ExchangeRates};
use serde_json::Value;

use crate::support::{Answer, Server, assert_has, fixture, outcome};

async fn frankfurter() -> Server {
    Server::start(|request| {
        let pair = request.path.strip_prefix("/v2/rate/").unwrap();
        let rate = match pair {
            "USD/KRW" => "1336.06",
            "KRW/USD" => "0.00075",
            "EUR/USD" => "1.1",
            "IRR/XAU" | "SYP/XAU" => "0.0",
            "XAU/IRR" => "4e9",
            "VND/GBP" => "3.0e-05",
            "GGP/GGP" => "1.0",
            "USD/CHF" => "null",
            "USD/XYZ" | "XYZ/XYZ" => {
                return Answer::json(422, r#"{"message":"invalid currency: XYZ"}"#);
            }
            _ => return Answer::json(404, r#"{"status":404,"message":"not found"}"#),
        };
        let (base, quote) = pair.split_once('/').unwrap();
        let row = format!(r#""date":"2026-11-12","base":"{base}","quote":"{quote}","rate":{rate}"#);
        Answer::json(200, format!("{{{row}}}"))
    })
    .await
}

async fn convert(server: &Server, from: &str, to: &str, amount: &str) -> Result<String, String> {
    let rates = ExchangeRates::new().base_url(&server.url("")).unwrap();
    let arguments =
        format!(r#"{{"from_currency":"{from}","to_currency":"{to}","amount":{amount}}}"#);
    outcome(
        &api::tools(Api::new().exchange_rates(rates)),
        "get_exchange_rate",
        arguments,
    )
    .await
}

#[tokio::test]
async fn amounts_are_converted_in_decimal_and_the_date_is_named() {
    let server = frankfurter().await;
    assert_eq!(
        convert(&server, "usd", "KRW", "19.99").await.unwrap(),
        "19.99 USD = 26707.8394 KRW\n1 USD = 1336.06 KRW\nDaily rate of 2026-11-12 from Frankfurter."
    );
    assert!(server.requests()[0].query.is_empty());
    for (amount, expected) in [
        ("3", "3 EUR = 3.3 USD"),
        ("\"3\"", "3 EUR = 3.3 USD"),
        ("0", "0 EUR = 0 USD"),
        ("-1E+3", "-1000 EUR = -1100 USD"),
        ("null", "1 EUR = 1.1 USD"),
        (
            "12345678901234567.89",
            "12345678901234567.89 EUR = 13580246791358024.679 USD",
        ),
    ] {
        let text = convert(&server, "EUR", "USD", amount).await.unwrap();
        assert_eq!(text.lines().next(), Some(expected));
    }
}

#[tokio::test]
async fn small_rates_come_from_the_opposite_pair() {
    let server = frankfurter().await;
    let text = convert(&server, "KRW", "USD", "1e9").await.unwrap();
    assert_has(
        &text,
        "1000000000 KRW = 748469.38 USD\n1 KRW = 0.000748469 USD",
    );
    assert_has(
        &convert(&server, "KRW", "USD", "0").await.unwrap(),
        "0 KRW = 0 USD",
    );
    let text = convert(&server, "IRR", "XAU", "1e-18").await.unwrap();
    assert_has(&text, "1 IRR = 0.00000000025 XAU");
    let text = convert(&server, "VND", "GBP", "null").await.unwrap();
    assert!(
        text.contains("0.00003 GBP") && text.contains("coarsely"),
        "{text}"
    );
}

#[tokio::test]
async fn the_same_currency_needs_no_request() {
    let server = frankfurter().await;
    assert_has(
        &convert(&server, "usd", "USD", "5").await.unwrap(),
        "5 USD = 5 USD\n1 USD = 1 USD",
    );
    assert!(server.requests().is_empty());
    // A code that only the service knows is still good.
    assert_has(
        &convert(&server, "GGP", "GGP", "5").await.unwrap(),
        "5 GGP = 5 GGP",
    );
}

#[tokio::test]
async fn a_missing_rate_is_an_error_and_never_zero() {
    let server = frankfurter().await;
    for (from, to, amount, reason) in [
        ("USD", "XYZ", "1", "invalid currency: XYZ"),
        ("xyz", "XYZ", "1", "invalid currency: XYZ"),
        ("USD", "DEM", "1", "no recent rate"),
        ("SYP", "XAU", "1", "no recent rate"),
        ("USD", "CHF", "1", "no rate from USD to CHF"),
        ("../", "USD", "1", "not a currency code"),
        ("USD", "€", "1", "not a currency code"),
        ("USD", "KRW", "1e40", "1e18"),
        ("USD", "KRW", "1e-40", "18 decimals"),
    ] {
        assert_has(
            &convert(&server, from, to, amount).await.unwrap_err(),
            reason,
        );
    }
}

#[tokio::test]
#[ignore = "needs FIXTURES_DIR"]
async fn the_example_in_frankfurters_schema_is_read_after_an_outage() {
    let schema: Value =
        serde_json::from_str(&fixture("services/frankfurter/openapi_v2.json")).unwrap();
    let reply = &schema["paths"]["/rate/{base}/{quote}"]["get"]["responses"]["200"];
    let example = Answer::json(200, &reply["content"]["application/json"]["example"]);
    let server = Server::script([Answer::status(503), example]).await;
    assert_has(
        &convert(&server, "EUR", "USD", "100").await.unwrap(),
        "100 EUR = 115.68 USD",
    );
}
