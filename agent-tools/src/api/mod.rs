//! Calling APIs: any REST API with [`call_rest_api`], and [`get_weather`] and [`get_exchange_rate`].

mod exchange;
mod place;
mod rest;
mod weather;

use agent_core::{ToolSet, tool_set};

pub use exchange::{Amount, ExchangeRates, get_exchange_rate};
pub use rest::{Credential, JsonBody, Method, Rest, call_rest_api};
pub use weather::{Units, Weather, get_weather};

/// The state of the API tools. The defaults need no set-up.
#[derive(Clone, Debug, Default)]
pub struct Api {
    rest: Rest,
    weather: Weather,
    exchange_rates: ExchangeRates,
}

impl Api {
    /// Public addresses only, and no credentials.
    pub fn new() -> Self {
        Self::default()
    }

    /// What [`call_rest_api`] may reach, and its credentials.
    pub fn rest(mut self, rest: Rest) -> Self {
        self.rest = rest;
        self
    }

    /// Where [`get_weather`] asks.
    pub fn weather(mut self, weather: Weather) -> Self {
        self.weather = weather;
        self
    }

    /// Where [`get_exchange_rate`] asks.
    pub fn exchange_rates(mut self, exchange_rates: ExchangeRates) -> Self {
        self.exchange_rates = exchange_rates;
        self
    }
}

/// The API tools.
pub fn tools(api: Api) -> ToolSet {
    tool_set![
        call_rest_api(api.rest),
        get_weather(api.weather),
        get_exchange_rate(api.exchange_rates)
    ]
}
