//! `get_exchange_rate`, from Frankfurter's v2 API.

use agent_core::{ToolError, tool};
use rust_decimal::{Decimal, RoundingStrategy};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use crate::http::{BaseUrl, InvalidSetting, Request, Service};

const MAX_AMOUNT: i64 = 1_000_000_000_000_000_000;
const MAX_AMOUNT_DECIMALS: u32 = 18;
/// Frankfurter rounds to five or six decimals, so a rate under 0.1 has lost digits.
const SMALL_RATE: Decimal = Decimal::from_parts(1, 0, 0, false, 1);
const QUOTIENT_DIGITS: u32 = 6;
/// ISO 4217 codes that convert to themselves without a request. Frankfurter judges any other.
const KNOWN_CODES: &str = "AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BHD BIF BMD BND BOB BRL \
    BSD BTN BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR \
    FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY \
    KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU \
    MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD \
    RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY \
    TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XAG XAU XCD XCG XDR XOF XPD XPF XPT YER \
    ZAR ZMW ZWG";

/// Where [`get_exchange_rate`] asks. The default is Frankfurter's public host, which needs no key.
#[derive(Clone, Debug)]
pub struct ExchangeRates {
    base: BaseUrl,
    service: Service,
}

impl Default for ExchangeRates {
    fn default() -> Self {
        Self {
            base: BaseUrl::from_static("https://api.frankfurter.dev"),
            service: Service::default(),
        }
    }
}

impl ExchangeRates {
    /// Frankfurter's public host.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces `https://api.frankfurter.dev`, to which `/v2/rate/...` is added.
    pub fn base_url(mut self, base_url: &str) -> Result<Self, InvalidSetting> {
        self.base = BaseUrl::parse("the exchange rate base URL", base_url)?;
        Ok(self)
    }

    /// The rate and its date, or `None` if there is no recent one.
    async fn rate(&self, from: &str, to: &str) -> Result<Option<(Decimal, String)>, ToolError> {
        #[derive(Deserialize)]
        struct Row {
            date: String,
            base: String,
            quote: String,
            rate: Box<RawValue>,
        }

        let request = Request::get(self.base.join(&["v2", "rate", from, to]));
        let reply = self.service.send(request).await?;
        let row = reply
            .json::<Row>()
            .filter(|row| row.base == from && row.quote == to);
        let rate = row.and_then(|row| Some((decimal(&row.rate)?, format!("{:.30}", row.date))));
        let advice = match (reply.status.as_u16(), rate) {
            (200, Some((rate, date))) if rate >= Decimal::ZERO => return Ok(Some((rate, date))),
            (404, _) => return Ok(None),
            (422, _) => ". Use ISO 4217 codes of currencies in use, such as USD",
            _ => "",
        };
        Err(reply.error(format!(
            "no rate from {from} to {to}: Frankfurter answered {} {}{advice}",
            reply.status,
            reply.excerpt()
        )))
    }
}

/// A sum of money, read from JSON text without passing through a float.
#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Amount(#[schemars(with = "f64")] Decimal);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        decimal(&Box::<RawValue>::deserialize(deserializer)?)
            .filter(|n| n.abs() <= MAX_AMOUNT.into() && n.scale() <= MAX_AMOUNT_DECIMALS)
            .map(Self)
            .ok_or_else(|| {
                de::Error::custom("expected a number up to 1e18, with up to 18 decimals")
            })
    }
}

fn decimal(number: &RawValue) -> Option<Decimal> {
    let text = number.get();
    let parsed = if text.contains(['e', 'E']) {
        Decimal::from_scientific(text)
    } else {
        Decimal::from_str_exact(text)
    };
    Some(parsed.ok()?.normalize())
}

/// Gives the exchange rate between two currencies and its date, and converts an amount if there is
/// one. These are daily central-bank rates, not live quotes.
#[tool(read_only)]
pub async fn get_exchange_rate(
    #[state] rates: &ExchangeRates,
    /// The ISO 4217 code to convert from, such as USD.
    from_currency: &str,
    /// The ISO 4217 code to convert to, such as KRW.
    to_currency: &str,
    /// How much of from_currency to convert.
    amount: Option<Amount>,
) -> Result<String, ToolError> {
    let (from, to) = (code(from_currency)?, code(to_currency)?);
    let (rate, source) = if from == to && KNOWN_CODES.split(' ').any(|known| known == from) {
        (
            Rate::Direct(Decimal::ONE),
            "Both codes are the same, so no rate was looked up.".into(),
        )
    } else {
        best_rate(rates, &from, &to).await?
    };
    let mut text = String::new();
    let amount = amount.map(|amount| amount.0).filter(|n| *n != Decimal::ONE);
    for amount in amount.into_iter().chain([Decimal::ONE]) {
        let converted = rate
            .convert(amount)
            .ok_or("the result is out of range; try another amount")?;
        text += &format!("{amount} {from} = {} {to}\n", converted.normalize());
    }
    Ok(text + &source)
}

fn code(text: &str) -> Result<String, ToolError> {
    let text = text.trim();
    if text.len() == 3 && text.bytes().all(|b| b.is_ascii_alphabetic()) {
        return Ok(text.to_ascii_uppercase());
    }
    let shown = format!("{text:.30}");
    Err(
        format!("{shown:?} is not a currency code; use the three letters of ISO 4217, such as USD")
            .into(),
    )
}

enum Rate {
    Direct(Decimal),
    /// The rate of the opposite pair.
    Inverse(Decimal),
}

impl Rate {
    fn convert(&self, amount: Decimal) -> Option<Decimal> {
        match *self {
            Self::Direct(rate) => amount.checked_mul(rate),
            Self::Inverse(rate) => {
                let quotient = amount.checked_div(rate)?;
                let half_up = RoundingStrategy::MidpointAwayFromZero;
                if quotient.abs() >= Decimal::ONE_THOUSAND {
                    Some(quotient.round_dp_with_strategy(2, half_up))
                } else {
                    quotient.round_sf_with_strategy(QUOTIENT_DIGITS, half_up)
                }
            }
        }
    }
}

/// The rate, and a sentence on where it comes from.
async fn best_rate(
    rates: &ExchangeRates,
    from: &str,
    to: &str,
) -> Result<(Rate, String), ToolError> {
    let missing = || format!("Frankfurter has no recent rate from {from} to {to}");
    let source = |date: &str, note: &str| format!("Daily rate of {date} from Frankfurter{note}.");
    let (rate, date) = rates.rate(from, to).await?.ok_or_else(missing)?;
    if rate >= SMALL_RATE {
        return Ok((Rate::Direct(rate), source(&date, "")));
    }
    match rates.rate(to, from).await? {
        Some((inverse, date)) if !inverse.is_zero() => {
            let note = format!(", worked out from 1 {to} = {inverse} {from}");
            Ok((Rate::Inverse(inverse), source(&date, &note)))
        }
        _ if rate.is_zero() => Err(missing().into()),
        _ => Ok((
            Rate::Direct(rate),
            source(&date, ", which rounds so small a rate coarsely"),
        )),
    }
}
