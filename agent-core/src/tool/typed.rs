//! A tool whose whole input is one Rust type.

use super::{
    Tool,
    schema::{Complexity, Normaliser, Object},
};
use schemars::JsonSchema;
use serde_json::{Value, json};

/// The schema of `T`, or if `wrapped` of `{"value": T}`, which is an object whatever `T` is.
pub(crate) fn schema_of<T: JsonSchema>(wrapped: bool) -> Value {
    let mut generator = Normaliser::generator();
    let schema = match wrapped {
        true => {
            json!({"type": "object", "properties": {"value": generator.subschema_for::<T>()}, "required": ["value"]})
        }
        false => T::json_schema(&mut generator).to_value(),
    };
    let mut normaliser = Normaliser::new(generator);
    let mut root: Object = normaliser.normalise(schema, false);
    normaliser.finish(&mut root);
    root.into()
}

/// The tool's schema in the strict subset, if it can be written so and a request with `others`
/// has room for it.
pub(crate) fn strict_schema<'a>(
    tool: &'a Tool,
    others: impl Iterator<Item = &'a Tool>,
) -> Option<&'a str> {
    let strict = tool.input()?.as_ref().ok()?.strict().ok()?;
    let mut all = others
        .filter_map(Tool::strict_complexity)
        .chain([strict.complexity]);
    all.try_fold(Complexity::default(), Complexity::plus).ok()?;
    Some(&strict.text)
}
