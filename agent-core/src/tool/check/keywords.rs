//! What draft 2020-12 allows as the value of each keyword.

use crate::tool::schema::Object;
use serde_json::Value;
use std::collections::BTreeSet;

/// Older drafts and careless generators give some keywords other types, and the API rejects those.
pub(super) fn check_keyword_types(schema: &Object) -> Result<(), String> {
    for (keyword, value) in schema {
        let is_filled_list = value.as_array().is_some_and(|list| !list.is_empty());
        let fits = match keyword.as_str() {
            "required" => is_list_of_names(value),
            "type" => value.is_string() || is_filled_list && is_list_of_names(value),
            "anyOf" | "oneOf" | "allOf" | "prefixItems" => is_filled_list,
            "enum" | "examples" => value.is_array(),
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions" => {
                value.is_object()
            }
            "dependentRequired" => value
                .as_object()
                .is_some_and(|by_key| by_key.values().all(is_list_of_names)),
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
            "multipleOf" => value.as_f64().is_some_and(|step| step > 0.0),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" | "minContains" | "maxContains" => value
                .as_f64()
                .is_some_and(|count| count >= 0.0 && count.fract() == 0.0),
            "title" | "description" | "pattern" | "format" | "contentEncoding"
            | "contentMediaType" | "$comment" | "$id" | "$ref" => value.is_string(),
            "uniqueItems" | "deprecated" | "readOnly" | "writeOnly" => value.is_boolean(),
            "$dynamicRef" => return Err("`$dynamicRef` cannot be enforced; use `$ref`".into()),
            _ => true,
        };
        if !fits {
            return Err(format!(
                "`{keyword}` cannot be {value} in a draft 2020-12 schema"
            ));
        }
    }
    Ok(())
}

/// Whether it is a list of strings with none repeated.
fn is_list_of_names(value: &Value) -> bool {
    value.as_array().is_some_and(|list| {
        let names: BTreeSet<_> = list.iter().filter_map(Value::as_str).collect();
        names.len() == list.len()
    })
}
