//! What a parameter's type must be able to do, for each kind of parameter.

use super::{BoundState, Call, Parameter, Parameters, piece::Piece};
use crate::tool::check::refusal;
use schemars::JsonSchema;
use serde::{
    Serialize,
    de::{self, DeserializeOwned, Visitor, value::Error},
};
use std::{
    any::{TypeId, type_name},
    path::{Path, PathBuf},
    sync::Arc,
};

#[diagnostic::on_unimplemented(
    message = "the model cannot supply a `{Self}`",
    label = "this type needs `Deserialize` and `JsonSchema`",
    note = "add `#[derive(serde::Deserialize, schemars::JsonSchema)]` to it (schemars 1)",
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
pub trait Borrowed<'a> {
    type Owned: 'a;
    fn lend(owned: &'a Self::Owned) -> Self;
}

macro_rules! borrowed {
    ($($(<$generic:ident>)? &$borrowed:ty => $owned:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generic)?> Borrowed<'a> for &'a $borrowed {
            type Owned = $owned;
            fn lend(owned: &'a $owned) -> Self {
                owned
            }
        }
    )*};
}
borrowed!(&str => String, &Path => PathBuf, <T> &[T] => Vec<T>, <T> &T => T);

#[diagnostic::do_not_recommend]
impl<'a, B: Borrowed<'a>> Borrowed<'a> for Option<B> {
    type Owned = Option<B::Owned>;
    fn lend(owned: &'a Self::Owned) -> Self {
        owned.as_ref().map(B::lend)
    }
}

#[diagnostic::do_not_recommend]
impl<'a, B: Borrowed<'a>> Borrowed<'a> for Vec<B> {
    type Owned = Vec<B::Owned>;
    fn lend(owned: &'a Self::Owned) -> Self {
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

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shared between calls",
    label = "`#[state]` must be `Send + Sync + 'static`",
    note = "use `Arc` for `Rc`, and `Mutex` for `RefCell`"
)]
pub trait Shared {
    fn state(call: &Call<'_>, position: usize) -> Option<Arc<Self>>;
    fn erase(state: Arc<Self>) -> BoundState;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + Send + Sync + 'static> Shared for T {
    fn state(call: &Call<'_>, position: usize) -> Option<Arc<T>> {
        call.state(position)
    }

    fn erase(state: Arc<T>) -> BoundState {
        Box::new(state)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a `#[context]` value",
    label = "this must be sized and `Send + Sync + 'static`",
    note = "context is found by its type, so give it one of its own, such as `struct UserId(String)`"
)]
pub trait ContextValue {
    fn need() -> (TypeId, &'static str);
    fn context(call: &Call<'_>) -> Option<Arc<Self>>;
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> ContextValue for T {
    fn need() -> (TypeId, &'static str) {
        (TypeId::of::<T>(), type_name::<T>())
    }

    fn context(call: &Call<'_>) -> Option<Arc<T>> {
        call.context()
    }
}

/// A value that can be bound to a `#[state]` parameter of type `T` or `&T`.
#[diagnostic::on_unimplemented(
    message = "this tool's state is `{T}`, not `{Self}`",
    label = "bind a `{T}` or an `Arc<{T}>`, by value"
)]
pub trait State<T: ?Sized> {
    fn share(self) -> Arc<T>;
}

macro_rules! state {
    ($($(<$generic:ident $(: ?$sized:ident)?>)? for $given:ty => $state:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl$(<$generic $(: ?$sized)?>)? State<$state> for $given {
            fn share(self) -> Arc<$state> {
                self.into()
            }
        }
    )*};
}
state!(
    <T> for T => T, <T: ?Sized> for Arc<T> => T, <T: ?Sized> for Box<T> => T, <T> for Vec<T> => [T],
    for String => str, for &str => str, for PathBuf => Path, for &Path => Path
);

#[diagnostic::do_not_recommend]
impl<T> State<Arc<T>> for T {
    fn share(self) -> Arc<Arc<T>> {
        Arc::new(Arc::new(self))
    }
}

/// A `#[state]` or `#[context]` parameter that is not a reference gets a clone for each call.
#[diagnostic::on_unimplemented(
    message = "each call would need its own clone of `{Self}`",
    label = "take `&{Self}` instead"
)]
pub trait Cloned: Sized {
    fn of(shared: &Self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Cloned for T {
    fn of(shared: &T) -> T {
        shared.clone()
    }
}
