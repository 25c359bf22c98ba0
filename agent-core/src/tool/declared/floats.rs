//! Writes NaN and the infinities as strings. serde_json would write `null`, which reads as "absent".

use serde::ser::{self, Serialize, Serializer};

/// Wraps a value, a serializer or a part-written container, and all that passes through it.
pub(super) struct NamedFloats<T>(pub T);

impl<T: Serialize> Serialize for NamedFloats<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(NamedFloats(serializer))
    }
}

fn name(float: f64) -> &'static str {
    match float {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => "NaN",
    }
}

type Name = &'static str;

macro_rules! unchanged {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument),*)
        }
    )*};
}

macro_rules! floats {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<S::Ok, S::Error> {
            match value.is_finite() {
                true => self.0.$method(value),
                false => self.0.serialize_str(name(value.into())),
            }
        }
    )*};
}

macro_rules! holders {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($argument: $type,)* value: &T) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument,)* &NamedFloats(value))
        }
    )*};
}

macro_rules! containers {
    ($($container:ident $method:ident($($argument:ident: $type:ty),*))*) => {$(
        type $container = NamedFloats<S::$container>;
        fn $method(self, $($argument: $type),*) -> Result<Self::$container, S::Error> {
            self.0.$method($($argument),*).map(NamedFloats)
        }
    )*};
}

impl<S: Serializer> Serializer for NamedFloats<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    floats! { serialize_f32(f32) serialize_f64(f64) }

    unchanged! {
        serialize_i8(value: i8) serialize_i16(value: i16) serialize_i32(value: i32)
        serialize_i64(value: i64) serialize_i128(value: i128)
        serialize_u8(value: u8) serialize_u16(value: u16) serialize_u32(value: u32)
        serialize_u64(value: u64) serialize_u128(value: u128)
        serialize_bool(value: bool) serialize_char(value: char) serialize_str(value: &str)
        serialize_bytes(value: &[u8]) serialize_none() serialize_unit()
        serialize_unit_struct(name: Name)
        serialize_unit_variant(name: Name, index: u32, variant: Name)
    }

    holders! {
        serialize_some()
        serialize_newtype_struct(name: Name)
        serialize_newtype_variant(name: Name, index: u32, variant: Name)
    }

    containers! {
        SerializeSeq serialize_seq(length: Option<usize>)
        SerializeTuple serialize_tuple(length: usize)
        SerializeTupleStruct serialize_tuple_struct(name: Name, length: usize)
        SerializeTupleVariant serialize_tuple_variant(name: Name, index: u32, variant: Name, length: usize)
        SerializeMap serialize_map(length: Option<usize>)
        SerializeStruct serialize_struct(name: Name, length: usize)
        SerializeStructVariant serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize)
    }
}

macro_rules! entries {
    ($($container:ident { $($method:ident($($key:ident)?))* })*) => {$(
        impl<C: ser::$container> ser::$container for NamedFloats<C> {
            type Ok = C::Ok;
            type Error = C::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), C::Error> {
                self.0.$method($($key,)? &NamedFloats(value))
            })*

            fn end(self) -> Result<C::Ok, C::Error> {
                self.0.end()
            }
        }
    )*};
}

entries! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
