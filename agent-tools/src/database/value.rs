//! Values as the model gives them.

use std::borrow::Cow;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::value::RawValue;

/// The value of a placeholder: a JSON string, number, boolean or null, with every digit kept.
#[derive(Clone, Debug)]
pub struct Parameter(pub(super) Value);

/// The value of a column: any JSON value, with every digit kept.
///
/// `{"base64": "..."}` stands for bytes in a binary column.
#[derive(Clone, Debug)]
pub struct Field(pub(super) Value);

#[derive(Clone, Debug)]
pub(super) enum Value {
    Null,
    Bool(bool),
    /// As it was written.
    Number(String),
    Text(String),
    /// A list or an object, as it was written.
    Json(String),
    Bytes(Vec<u8>),
}

impl Value {
    pub fn from_json(json: &RawValue) -> serde_json::Result<Self> {
        let text = json.get();
        Ok(match text.as_bytes().first() {
            Some(b'n') => Self::Null,
            Some(b't') => Self::Bool(true),
            Some(b'f') => Self::Bool(false),
            Some(b'"') => Self::Text(serde_json::from_str(text)?),
            Some(b'[' | b'{') => Self::Json(text.to_owned()),
            _ => Self::Number(text.to_owned()),
        })
    }

    /// Reads `{"base64": "..."}`.
    pub fn bytes_from_json(json: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Encoded {
            base64: String,
        }

        serde_json::from_str::<Encoded>(json)
            .ok()
            .filter(|_| json.starts_with('{'))
            .and_then(|encoded| BASE64_STANDARD.decode(encoded.base64).ok())
            .map(Self::Bytes)
            .ok_or_else(|| r#"give bytes as {"base64": "..."}, in padded standard base64"#.into())
    }

    /// The value as an engine would read it from text. Null and bytes have no such form.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Null | Self::Bytes(_) => None,
            Self::Bool(true) => Some("true"),
            Self::Bool(false) => Some("false"),
            Self::Number(text) | Self::Text(text) | Self::Json(text) => Some(text),
        }
    }
}

/// Why a list or an object is refused where it was probably meant as an operator.
pub(super) const NOT_A_PLAIN_VALUE: &str =
    "give one plain value; lists, operators and expressions are not supported";

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        Value::from_json(&json).map(Self).map_err(D::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Parameter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Field::deserialize(deserializer)?.0 {
            Value::Json(_) => Err(D::Error::custom(
                "expected a string, number, boolean or null",
            )),
            value => Ok(Self(value)),
        }
    }
}

impl JsonSchema for Field {
    fn schema_name() -> Cow<'static, str> {
        "Field".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "number", "boolean", "null", "object", "array"]})
    }
}

impl JsonSchema for Parameter {
    fn schema_name() -> Cow<'static, str> {
        "Parameter".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "number", "boolean", "null"]})
    }
}
