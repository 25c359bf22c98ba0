//! `get_weather`, from Open-Meteo.

use agent_core::{ToolError, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::place::{Place, fold};
use crate::http::{BaseUrl, InvalidSetting, Request, Secret, Service};

const CURRENT: &str = "temperature_2m,apparent_temperature,relative_humidity_2m,precipitation,\
    weather_code,wind_speed_10m";
const DAILY: &str =
    "weather_code,temperature_2m_max,temperature_2m_min,precipitation_probability_max";
/// The licence of the data, CC BY 4.0, asks for this.
const CREDIT: &str = "Weather data by Open-Meteo.com (CC BY 4.0); places from GeoNames.";

/// Where [`get_weather`] asks. The default is Open-Meteo's free hosts, which are for
/// non-commercial use only.
#[derive(Clone, Debug, Default)]
pub struct Weather {
    forecast: Option<BaseUrl>,
    geocoding: Option<BaseUrl>,
    key: Option<Secret>,
    service: Service,
}

impl Weather {
    /// Open-Meteo's free hosts.
    pub fn new() -> Self {
        Self::default()
    }

    /// The key of a paid plan. The default hosts become Open-Meteo's `customer-` ones.
    pub fn api_key(mut self, key: &str) -> Self {
        self.key = Some(Secret::new(key.trim()));
        self
    }

    /// Replaces `https://api.open-meteo.com`, to which `/v1/forecast` is added.
    pub fn base_url(mut self, base_url: &str) -> Result<Self, InvalidSetting> {
        self.forecast = Some(BaseUrl::parse("the weather base URL", base_url)?);
        Ok(self)
    }

    /// Replaces `https://geocoding-api.open-meteo.com`, to which `/v1/search` is added.
    pub fn geocoding_url(mut self, base_url: &str) -> Result<Self, InvalidSetting> {
        self.geocoding = Some(BaseUrl::parse("the geocoding base URL", base_url)?);
        Ok(self)
    }

    fn request(
        &self,
        base: Option<&BaseUrl>,
        host: &str,
        endpoint: &str,
    ) -> Result<Request, ToolError> {
        let plan = if self.key.is_some() { "customer-" } else { "" };
        let usual = BaseUrl::parse("the host", &format!("https://{plan}{host}.open-meteo.com"))?;
        let request = Request::get(base.unwrap_or(&usual).join(&["v1", endpoint]));
        Ok(match &self.key {
            Some(key) => request.secret_query("apikey", key),
            None => request,
        })
    }

    async fn ask(&self, request: Request) -> Result<Value, ToolError> {
        let reply = self.service.send(request).await?;
        let answer: Value = reply.json().unwrap_or_default();
        if reply.status.is_success() && answer.is_object() && answer["error"] != true {
            return Ok(answer);
        }
        let message = format!("Open-Meteo answered {} {}", reply.status, reply.excerpt());
        let reason = answer["reason"].as_str().unwrap_or_default();
        if ["Hourly", "Daily", "Monthly"]
            .iter()
            .any(|quota| reason.starts_with(quota))
        {
            return Err(ToolError::new(message));
        }
        Err(reply.error(message))
    }

    async fn search(&self, name: &str, count: &str) -> Result<Vec<Place>, ToolError> {
        let request = self.request(self.geocoding.as_ref(), "geocoding-api", "search")?;
        let request = request.query("name", name).query("count", count);
        let answer = self.ask(request.query("language", "en")).await?;
        let hits = Option::<Vec<Place>>::deserialize(&answer["results"])
            .map_err(|_| "Open-Meteo answered with places in a form that is not known")?;
        let mut hits = hits.unwrap_or_default();
        hits.retain(Place::is_named);
        hits.sort_by_key(|place| !place.is_populated());
        Ok(hits)
    }

    /// The places that `city` can mean, the likeliest first. There is at least one.
    async fn locate(&self, city: &str) -> Result<Vec<Place>, ToolError> {
        let mut parts = city
            .split(',')
            .map(str::trim)
            .filter(|part| !fold(part).is_empty());
        let name = parts.next().ok_or("`city` is blank; name a city")?;
        let qualifiers: Vec<&str> = parts.collect();
        // Versions of the geocoder differ in what they make of a qualifier, so each hit is checked.
        let fits = |place: &Place| qualifiers.iter().all(|area| place.lies_in(area));
        let whole = [&[name], &qualifiers[..]].concat().join(", ");
        let mut hits = self.search(&whole, "10").await?;
        if !qualifiers.is_empty() && !hits.iter().any(fits) {
            hits = self.search(name, "100").await?;
        }
        if hits.is_empty() {
            return Err(format!(
                "no place is called {name:?}; check the spelling or name a larger town nearby, as \
                 \"City\" or \"City, Country\""
            )
            .into());
        }
        if !hits.iter().any(fits) {
            let candidates: Vec<String> = hits.iter().take(10).map(Place::label).collect();
            let candidates = candidates.join("; ");
            return Err(format!("no place matches {whole:?}. There are: {candidates}").into());
        }
        hits.retain(fits);
        Ok(hits)
    }
}

/// Metric is °C, km/h and mm; imperial is °F, mph and inches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "documented variants would lengthen the schema")]
pub enum Units {
    Metric,
    Imperial,
}

/// Gives the current weather in a city and, if asked, a daily forecast. The result names the place
/// that was used: check that it is the one you meant.
#[tool(read_only)]
pub async fn get_weather(
    #[state] weather: &Weather,
    /// A city, with its region or country after a comma if needed: "Seoul", "Paris, US".
    #[arg(min = 1, max = 200)]
    city: &str,
    /// Metric is °C, km/h and mm; imperial is °F, mph and inches.
    #[arg(default = Units::Metric)]
    units: Units,
    /// Days of forecast, counting today. 0 gives current conditions only.
    #[arg(default = 0, min = 0, max = 16)]
    forecast_days: u8,
) -> Result<String, ToolError> {
    let places = weather.locate(city).await?;
    let place = &places[0];
    let mut request = weather
        .request(weather.forecast.as_ref(), "api", "forecast")?
        .query("latitude", &place.latitude.to_string())
        .query("longitude", &place.longitude.to_string())
        .query("timezone", "auto")
        .query("current", CURRENT);
    if forecast_days > 0 {
        request = request
            .query("daily", DAILY)
            .query("forecast_days", &forecast_days.to_string());
    }
    if units == Units::Imperial {
        request = request
            .query("temperature_unit", "fahrenheit")
            .query("wind_speed_unit", "mph")
            .query("precipitation_unit", "inch");
    }
    let answer = weather.ask(request).await?;

    let (now, days) = (
        current(&answer, units),
        daily(&answer, units, forecast_days),
    );
    if now.is_none() && days.is_empty() {
        return Err(format!("Open-Meteo has no weather data for {}", place.label()).into());
    }
    let mut lines = vec![format!(
        "{} ({}, {})",
        place.label(),
        place.latitude,
        place.longitude
    )];
    lines.push(now.unwrap_or_else(|| "Now: no data".into()));
    if days.len() < forecast_days.into() {
        lines.push(format!(
            "The forecast covers only {} of {forecast_days} days.",
            days.len()
        ));
    }
    lines.extend(days);
    let namesakes = places.iter().filter(|other| other.is_namesake_of(place));
    let namesakes: Vec<String> = namesakes.take(3).map(Place::label).collect();
    if !namesakes.is_empty() {
        lines.push(format!(
            "Other places of this name: {}",
            namesakes.join("; ")
        ));
    }
    lines.push(CREDIT.into());
    Ok(lines.join("\n"))
}

impl Units {
    /// Of temperature, wind speed and precipitation.
    fn symbols(self) -> [&'static str; 3] {
        match self {
            Self::Metric => ["°C", " km/h", " mm"],
            Self::Imperial => ["°F", " mph", " in"],
        }
    }
}

/// Any value may be null, and is then left out rather than shown as zero.
fn reading(label: &str, value: &Value, unit: &str) -> Option<String> {
    Some(format!("{label}{}{unit}", value.as_f64()?))
}

fn describe(readings: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let known: Vec<String> = readings.into_iter().flatten().collect();
    (!known.is_empty()).then(|| known.join(", "))
}

fn current(answer: &Value, units: Units) -> Option<String> {
    let now = &answer["current"];
    let [degrees, speed, depth] = units.symbols();
    let period = now["interval"]
        .as_u64()
        .map(|s| format!(" in {} min", s / 60));
    let depth = format!("{depth}{}", period.unwrap_or_default());
    let conditions = describe([
        sky(&now["weather_code"]),
        reading("", &now["temperature_2m"], degrees),
        reading("feels like ", &now["apparent_temperature"], degrees),
        reading("humidity ", &now["relative_humidity_2m"], "%"),
        reading("wind ", &now["wind_speed_10m"], speed),
        reading("precipitation ", &now["precipitation"], &depth),
    ])?;
    let time = now["time"].as_str().unwrap_or("time unknown");
    let zone = answer["timezone"].as_str().unwrap_or("local time");
    Some(format!("Now ({time:.30} {zone:.50}): {conditions}"))
}

fn daily(answer: &Value, units: Units, days: u8) -> Vec<String> {
    let daily = &answer["daily"];
    let [degrees, ..] = units.symbols();
    let line = |day: usize| {
        let date = daily["time"][day].as_str()?;
        let conditions = describe([
            sky(&daily["weather_code"][day]),
            reading("low ", &daily["temperature_2m_min"][day], degrees),
            reading("high ", &daily["temperature_2m_max"][day], degrees),
            reading(
                "chance of precipitation ",
                &daily["precipitation_probability_max"][day],
                "%",
            ),
        ]);
        Some(format!(
            "{date:.30}: {}",
            conditions.as_deref().unwrap_or("no data")
        ))
    };
    (0..days.into()).filter_map(line).collect()
}

/// A WMO weather code in words.
fn sky(code: &Value) -> Option<String> {
    let words = match code.as_f64()? as i64 {
        0 => "clear",
        1 => "mainly clear",
        2 => "partly cloudy",
        3 => "overcast",
        45 => "fog",
        48 => "rime fog",
        51 => "light drizzle",
        53 => "moderate drizzle",
        55 => "dense drizzle",
        56 => "light freezing drizzle",
        57 => "dense freezing drizzle",
        61 => "slight rain",
        63 => "moderate rain",
        65 => "heavy rain",
        66 => "light freezing rain",
        67 => "heavy freezing rain",
        71 => "slight snow",
        73 => "moderate snow",
        75 => "heavy snow",
        77 => "snow grains",
        80 => "slight showers",
        81 => "moderate showers",
        82 => "violent showers",
        85 => "slight snow showers",
        86 => "heavy snow showers",
        95 => "thunderstorm",
        96 => "thunderstorm with slight hail",
        99 => "thunderstorm with heavy hail",
        other => return Some(format!("WMO weather code {other}")),
    };
    Some(words.into())
}
