//! Checks a whole input, and hands on what may be parsed.

use super::{
    containers::slots,
    json,
    problem::Problem,
    rules::{Id, Rules},
    split::{self, MAX_DEPTH},
    walk::Walk,
};

const MAX_BYTES: usize = 32 << 20;

impl Rules {
    /// Checks the arguments of a call. If they fit or can be repaired, `parse` gets their text and
    /// each root property's part of it (empty if absent).
    #[inline]
    pub fn arguments(
        &self,
        text: &str,
        parse: impl FnOnce(&str, &[&str]) -> Result<(), Problem>,
    ) -> Result<(), Vec<Problem>> {
        let root = &self.nodes[0];
        let checked;
        let (mut few, mut many) = Default::default();
        let found = slots(root, &mut few, &mut many);
        let text = if text.len() <= MAX_BYTES && self.usual(text, found).is_some() {
            text
        } else {
            checked = self.value(if text.trim().is_empty() { "{}" } else { text })?;
            self.find_properties(&checked, found);
            &checked
        };
        parse(text, found).map_err(|problem| valid(text).err().unwrap_or_else(|| vec![problem]))
    }

    /// Fills `found` with the text of each root property.
    #[cold]
    pub fn find_properties<'t>(&self, text: &'t str, found: &mut [&'t str]) {
        found.fill("");
        _ = split::members(text, |key, value| {
            let position = self.nodes[0].object.keys.position(&key);
            if let Some(slot) = position.and_then(|position| found.get_mut(position)) {
                *slot = value;
            }
        });
    }

    /// Checks any value against the root, and gives it as it should be parsed.
    pub fn value(&self, text: &str) -> Result<String, Vec<Problem>> {
        self.value_at(0, text)
    }

    /// As [`value`](Self::value), for the root's property at this position.
    pub fn property(&self, position: usize, text: &str) -> Result<String, Vec<Problem>> {
        self.value_at(self.nodes[0].object.properties[position].node, text)
    }

    #[cold]
    fn value_at(&self, id: Id, text: &str) -> Result<String, Vec<Problem>> {
        let run = |text: &str, repair| {
            let mut walk = Walk::new(self, repair);
            let verdict = walk.check(id, text);
            match walk.too_deep {
                true => Err(vec![Problem::new(format!(
                    "the input is nested too deeply; the limit is {MAX_DEPTH} levels"
                ))]),
                false => verdict,
            }
        };
        let text = valid(text)?;
        match run(text, true)? {
            None => Ok(text.to_owned()),
            // A repair for one rule can break another, such as a count of keys.
            Some(repaired) => Ok(run(&repaired, false)?.unwrap_or(repaired)),
        }
    }
}

#[cold]
fn valid(text: &str) -> Result<&str, Vec<Problem>> {
    let message = match text.len() {
        size if size > MAX_BYTES => format!("the input has {size} bytes; the limit is {MAX_BYTES}"),
        _ => match json::valid(text) {
            Ok(text) => return Ok(text),
            Err(error) => format!("not valid JSON: {error}"),
        },
    };
    Err(vec![Problem::new(message)])
}
