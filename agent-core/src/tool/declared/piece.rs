//! Reads one argument's JSON as its Rust type.
//!
//! Most arguments are a string without escapes or an integer, whose text is the value. Those go
//! straight to the type. All else, and every malformed text, goes through serde_json.

use serde::de::{Deserializer, Visitor, value::BorrowedStrDeserializer};
use serde_json::{Error, Result};

/// The text of one JSON value, with no white space around it.
pub(super) struct Piece<'a>(pub &'a str);

impl<'a> Piece<'a> {
    #[inline]
    fn plain_string(&self) -> Option<&'a str> {
        let inside = self.0.strip_prefix('"')?.strip_suffix('"')?;
        let is_plain = |byte| byte >= b' ' && byte != b'\\' && byte != b'"';
        // serde_json is quicker on a long text.
        (inside.len() <= 64 && inside.bytes().all(is_plain)).then_some(inside)
    }

    #[inline]
    fn plain_integer(&self) -> Option<u64> {
        match self.0.as_bytes() {
            [b'0'] | [b'1'..=b'9', ..] => self.0.parse().ok(),
            _ => None,
        }
    }
}

type Name = &'static str;
type Names = &'static [&'static str];

macro_rules! through_serde_json {
    ($piece:ident.$method:ident($($argument:expr),*)) => {{
        let mut reader = serde_json::Deserializer::from_str($piece.0);
        let value = reader.$method($($argument),*)?;
        reader.end().map(|()| value)
    }};
}

macro_rules! methods {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'a>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value> {
            through_serde_json!(self.$method($($argument,)* visitor))
        }
    )*};
    ($plain:ident => $visit:ident for $($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            match self.$plain() {
                Some(value) => visitor.$visit(value),
                None => through_serde_json!(self.$method(visitor)),
            }
        }
    )*};
}

impl<'a> Deserializer<'a> for Piece<'a> {
    type Error = Error;

    #[inline]
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            "null" => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: Name,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        match self.plain_string() {
            Some(variant) => visitor.visit_enum(BorrowedStrDeserializer::new(variant)),
            None => through_serde_json!(self.deserialize_enum(name, variants, visitor)),
        }
    }

    methods! { plain_string => visit_borrowed_str for deserialize_str deserialize_string }

    methods! {
        plain_integer => visit_u64 for
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    methods! {
        deserialize_any() deserialize_bool() deserialize_i128() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_char() deserialize_bytes()
        deserialize_byte_buf() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: Name) deserialize_newtype_struct(name: Name)
        deserialize_tuple(length: usize) deserialize_tuple_struct(name: Name, length: usize)
        deserialize_struct(name: Name, fields: Names)
    }
}
