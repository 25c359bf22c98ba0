//! `get_weather`. But for the recorded ones, the replies are made up in Open-Meteo's shape.

use agent_tools::api::{self, Api, Weather};
use serde_json::{Value, json};

use crate::support::{Answer, Server, assert_has, fixture, outcome};

fn places() -> Answer {
    let hit = |kind, latitude, region, code, country| {
        json!({
            "name": "Paris", "feature_code": kind, "latitude": latitude, "longitude": 2.5,
            "admin1": region, "country_code": code, "country": country,
        })
    };
    let results = [
        hit("AIRP", 1, "Hauts-de-France", "FR", "France"),
        hit("PPLC", 48, "Île-de-France", "FR", "France"),
        hit("PPLA2", 33, "Texas", "US", "United States"),
        hit("PPL", 36, "Tennessee", "US", "United States"),
        hit("PPL", 53, "England", "GB", "United Kingdom"),
    ];
    Answer::json(200, json!({ "results": results }))
}

fn forecast() -> Answer {
    let body = json!({
        "timezone": "Europe/Paris",
        "current": {
            "time": "2026-10-03T11:15", "interval": 900, "temperature_2m": -0.5,
            "apparent_temperature": null, "relative_humidity_2m": 80, "precipitation": 0.0,
            "weather_code": 3, "wind_speed_10m": 7.2,
        },
        "daily": {
            "time": ["2026-10-03", "2026-10-04"], "weather_code": [42, null],
            "temperature_2m_max": [4.0, null], "temperature_2m_min": [-2.5],
            "precipitation_probability_max": [10, null],
        },
    });
    Answer::json(200, body)
}

async fn ask(server: &Server, arguments: Value) -> Result<String, String> {
    let weather = Weather::new()
        .api_key("secret-key")
        .base_url(&server.url(""))
        .unwrap();
    let weather = weather.geocoding_url(&server.url("/geo")).unwrap();
    outcome(
        &api::tools(Api::new().weather(weather)),
        "get_weather",
        arguments,
    )
    .await
}

#[tokio::test]
async fn the_result_names_the_place_the_time_and_the_source() {
    let server = Server::script([places(), forecast()]).await;
    assert_eq!(
        ask(&server, json!({ "city": "Paris, US" })).await.unwrap(),
        "Paris, Texas, United States (33, 2.5)\n\
         Now (2026-10-03T11:15 Europe/Paris): overcast, -0.5°C, humidity 80%, wind 7.2 km/h, \
         precipitation 0 mm in 15 min\n\
         Other places of this name: Paris, Tennessee, United States\n\
         Weather data by Open-Meteo.com (CC BY 4.0); places from GeoNames."
    );
    let [search, forecast] = server.requests().try_into().unwrap();
    assert_eq!(
        (&*search.path, search.param("name")),
        ("/geo/v1/search", Some("Paris, US"))
    );
    assert_eq!(
        (&*forecast.path, forecast.param("latitude")),
        ("/v1/forecast", Some("33"))
    );
    assert_eq!(
        (forecast.param("daily"), forecast.param("apikey")),
        (None, Some("secret-key"))
    );
}

#[tokio::test]
async fn a_qualifier_selects_even_where_the_geocoder_knows_none() {
    let server = Server::start(|request| match request.param("name") {
        Some("Paris") => places(),
        Some(_) => Answer::json(200, r#"{"generationtime_ms":0.1}"#),
        None => forecast(),
    })
    .await;
    for (city, region) in [
        ("Paris", "Île-de-France"),
        ("Paris,", "Île-de-France"),
        ("Paris, ile de france", "Île-de-France"),
        ("Paris, U.S.A.", "Texas"),
        ("Paris, the United States", "Texas"),
        ("Paris,TN", "Tennessee"),
        ("Paris, Tennessee, US", "Tennessee"),
        ("Paris, UK", "England"),
    ] {
        let text = ask(&server, json!({ "city": city })).await.unwrap();
        assert!(
            text.starts_with(&format!("Paris, {region}, ")),
            "{city}: {text}"
        );
    }
    for (city, reason) in [
        (
            "Paris, Japan",
            "There are: Paris, Île-de-France, France; Paris, Texas",
        ),
        ("Paris, Texas, France", "no place matches"),
        ("Nowhere&count=1", "no place is called"),
        (" , ", "blank"),
    ] {
        assert_has(
            &ask(&server, json!({ "city": city })).await.unwrap_err(),
            reason,
        );
    }
}

#[tokio::test]
async fn a_forecast_in_imperial_units_shows_gaps_as_gaps() {
    let server = Server::script([places(), forecast()]).await;
    let arguments = json!({ "city": "Paris", "units": "imperial", "forecast_days": 3 });
    let text = ask(&server, arguments).await.unwrap();
    assert_has(&text, "wind 7.2 mph");
    assert_has(
        &text,
        "covers only 2 of 3 days.\n\
         2026-10-03: WMO weather code 42, low -2.5°F, high 4°F, chance of precipitation 10%\n\
         2026-10-04: no data\n",
    );
    let request = &server.requests()[1];
    let names = [
        "temperature_unit",
        "wind_speed_unit",
        "precipitation_unit",
        "forecast_days",
    ];
    assert_eq!(
        names.map(|name| request.param(name).unwrap()),
        ["fahrenheit", "mph", "inch", "3"]
    );
}

#[tokio::test]
async fn failures_hide_the_key_and_only_a_short_limit_is_retried() {
    let refusal = |status, reason| {
        Answer::json(status, json!({ "error": true, "reason": reason })).header("retry-after", "0")
    };
    for (answer, reason, attempts) in [
        (refusal(400, "Bad key secret-key"), "Bad key [redacted]", 1),
        (refusal(200, "Broken"), "Broken", 1),
        (refusal(429, "Daily API request limit exceeded"), "Daily", 1),
        (
            refusal(429, "Minutely API request limit exceeded"),
            "Minutely",
            3,
        ),
        (Answer::html("Sign in"), "Sign in", 1),
    ] {
        let server = Server::script([answer]).await;
        assert_has(
            &ask(&server, json!({ "city": "Paris" })).await.unwrap_err(),
            reason,
        );
        assert_eq!(server.requests().len(), attempts);
    }
    let server = Server::script([places(), Answer::json(200, "{}")]).await;
    assert_has(
        &ask(&server, json!({ "city": "Paris" })).await.unwrap_err(),
        "no weather data",
    );
}

#[tokio::test]
#[ignore = "needs FIXTURES_DIR"]
async fn recorded_replies_are_read() {
    let recorded = |name| Answer::json(200, fixture(&format!("services/open-meteo/{name}.json")));
    for (places, city, label) in [
        (
            "geocoding",
            "Enschede, Netherlands",
            "Enschede, Overijssel, The Netherlands (52.21833",
        ),
        (
            "geocoding_missing_fields",
            "Antarctica",
            "Antarctica (-78.15856",
        ),
    ] {
        let server = Server::script([recorded(places), recorded("forecast_16_days")]).await;
        let text = ask(&server, json!({ "city": city, "forecast_days": 2 }))
            .await
            .unwrap();
        assert_has(&text, label);
        assert_has(&text, "2026-10-17: clear, high 18.3°C\n2026-10-18: no data");
    }
    let server = Server::script([recorded("geocoding_empty")]).await;
    assert_has(
        &ask(&server, json!({ "city": "Xq" })).await.unwrap_err(),
        "no place",
    );
}

#[tokio::test]
async fn an_empty_hit_is_not_a_place_at_zero_zero() {
    let server = Server::script([Answer::json(200, json!({"results": [{}]})), forecast()]).await;
    let error = ask(&server, json!({"city": "Paris"})).await.unwrap_err();
    assert_has(&error, "no place is called");
}
