//! What the type of a parameter that the model supplies must be able to do.

use super::{Call, Parameter, Parameters, piece::Piece};
use crate::tool::check::refusal;
use schemars::JsonSchema;
use serde::{
    Serialize,
    de::{self, DeserializeOwned, Visitor, value::Error},
};
use std::path::{Path, PathBuf};

#[diagnostic::on_unimplemented(
    message = "the model cannot supply `{Self}`",
    label = "this type needs `Deserialize` and `JsonSchema`",
    note = "add `#[derive(serde::Deserialize, schemars::JsonSchema)]` to your type, with schemars 1",
    note = "or, if your program supplies it, mark the parameter `#[state]` or `#[context]`"
)]
pub trait Argument: Sized {
    fn describe<'a>(parameters: &'a mut Parameters, name: &'static str) -> &'a mut Parameter;
    fn take(call: &mut Call<'_>) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Argument for T {
    fn describe<'a>(parameters: &'a mut Parameters, name: &'static str) -> &'a mut Parameter {
        let schema = parameters.generator.subschema_for::<T>();
        let is_option = T::deserialize(Absent).is_ok();
        parameters.add(name, schema.to_value(), is_option, refusal::<T>)
    }

    #[inline]
    fn take(call: &mut Call<'_>) -> Option<Self> {
        let Some(text) = call.next_text() else {
            return T::deserialize(Absent).ok();
        };
        T::deserialize(Piece(text))
            .map_err(|_| call.refuse(text))
            .ok()
    }
}

/// Only an `Option`, under any name, can be made from nothing.
struct Absent;

impl<'de> de::Deserializer<'de> for Absent {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(de::Error::custom("absent"))
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// A parameter that borrows from a value which is parsed and owned for the length of the call.
#[diagnostic::on_unimplemented(
    message = "a tool cannot borrow its argument as `{Self}`",
    label = "use an owned type here",
    note = "`&str`, `&[T]`, `&T`, and an `Option` or `Vec` of those can be borrowed"
)]
pub trait Borrowed {
    type Owned: 'static;
    /// `Self`, with this lifetime in place of `'static`.
    type Lent<'a>;
    fn lend(owned: &Self::Owned) -> Self::Lent<'_>;
}

macro_rules! borrowed {
    ($($(<$generic:ident>)? &$borrowed:ty => $owned:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl$(<$generic>)? Borrowed for &'static $borrowed {
            type Owned = $owned;
            type Lent<'a> = &'a $borrowed;
            fn lend(owned: &$owned) -> &$borrowed {
                owned
            }
        }
    )*};
}
borrowed!(&str => String, &Path => PathBuf, <T> &[T] => Vec<T>, <T> &T => T);

#[diagnostic::do_not_recommend]
impl<B: Borrowed> Borrowed for Option<B> {
    type Owned = Option<B::Owned>;
    type Lent<'a> = Option<B::Lent<'a>>;
    fn lend(owned: &Self::Owned) -> Self::Lent<'_> {
        owned.as_ref().map(B::lend)
    }
}

#[diagnostic::do_not_recommend]
impl<B: Borrowed> Borrowed for Vec<B> {
    type Owned = Vec<B::Owned>;
    type Lent<'a> = Vec<B::Lent<'a>>;
    fn lend(owned: &Self::Owned) -> Self::Lent<'_> {
        owned.iter().map(B::lend).collect()
    }
}

#[diagnostic::on_unimplemented(
    message = "the schema cannot show a default of type `{Self}`",
    label = "this needs `Serialize`",
    note = "add `#[derive(serde::Serialize)]` to the type"
)]
pub trait DefaultValue {
    fn set(parameter: &mut Parameter, value: Self);
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> DefaultValue for T {
    fn set(parameter: &mut Parameter, value: Self) {
        parameter.default = Some(serde_json::to_string(&value));
    }
}

#[diagnostic::on_unimplemented(
    message = "a string is not a default for `{Self}`",
    label = "write a value of the parameter's type"
)]
pub trait TextDefault {
    fn from_text(text: &'static str) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: From<&'static str>> TextDefault for T {
    fn from_text(text: &'static str) -> Self {
        text.into()
    }
}
