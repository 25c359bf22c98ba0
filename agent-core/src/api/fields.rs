//! The members of a JSON object, kept as they arrived.

use super::ApiError;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::{RawValue, to_raw_value};
use std::{fmt, marker::PhantomData};

/// Far above any real block, and low enough that searching the list stays cheap.
const MAX_MEMBERS: usize = 1000;

fn too_many_members() -> String {
    format!("an object has more than {MAX_MEMBERS} members")
}

/// Members that have no typed field, in their order and with their exact JSON.
#[derive(Clone, Debug, Default)]
pub struct Fields(Vec<(String, Box<RawValue>)>);

impl Fields {
    /// The member, parsed. `None` if it is absent, null or of another type.
    pub fn get<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Option<T> {
        let (_, value) = self.iter().find(|member| member.0 == name)?;
        serde_json::from_str::<Option<T>>(value.get()).ok()?
    }

    /// Each member's name and JSON.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &RawValue)> {
        self.0.iter().map(|(name, value)| (name.as_str(), &**value))
    }

    /// The members but for the one called `typed`, and that one parsed.
    pub(super) fn read<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
        reader: D,
        typed: Option<&'static str>,
    ) -> Result<(Self, Option<T>), D::Error> {
        reader.deserialize_map(Members(typed, PhantomData))
    }

    pub(crate) fn remove(&mut self, name: &str) -> Option<Box<RawValue>> {
        let position = self.0.iter().position(|member| member.0 == name)?;
        Some(self.0.remove(position).1)
    }

    /// Removes a member that must be a string if it is there.
    pub(crate) fn take_string(&mut self, name: &str) -> serde_json::Result<Option<String>> {
        self.remove(name)
            .map_or(Ok(None), |value| serde_json::from_str(value.get()))
    }

    pub(crate) fn set(&mut self, name: &str, value: &(impl Serialize + ?Sized)) {
        if let Ok(value) = to_raw_value(value) {
            self.set_raw(name.to_owned(), value);
        }
    }

    fn set_raw(&mut self, name: String, value: Box<RawValue>) {
        match self.0.iter_mut().find(|member| member.0 == name) {
            Some(member) => member.1 = value,
            None => self.0.push((name, value)),
        }
    }

    /// Takes over the members of `newer`, except that a null replaces nothing.
    pub(super) fn update(&mut self, newer: Fields) -> Result<(), ApiError> {
        for (name, value) in newer.0 {
            if value.get() != "null" {
                self.set_raw(name, value);
            }
        }
        match self.0.len() > MAX_MEMBERS {
            true => Err(ApiError::malformed(too_many_members())),
            false => Ok(()),
        }
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Ok(Self::read::<D, ()>(reader, None)?.0)
    }
}

/// Reads an object, and in the same pass its first member of this name as a `T`.
struct Members<T>(Option<&'static str>, PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Members<T> {
    type Value = (Fields, Option<T>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut members, mut typed) = (Vec::with_capacity(8), None);
        while let Some(name) = map.next_key::<String>()? {
            if members.len() == MAX_MEMBERS {
                return Err(serde::de::Error::custom(too_many_members()));
            }
            match typed {
                None if self.0 == Some(&name) => typed = Some(map.next_value()?),
                _ => members.push((name, map.next_value()?)),
            }
        }
        Ok((Fields(members), typed))
    }
}
