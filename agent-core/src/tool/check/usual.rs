//! Recognises the usual call in one pass: listed keys only, and values that fit as they are.
//!
//! It only ever says yes. Anything else takes the full walk, which repairs or explains.

use super::{
    json::Types,
    rules::{Length, Node, Rules},
    split::Cursor,
    walk::Walk,
};
use serde_json::Value;

pub(super) struct UsualKeys {
    /// The key of each root property, as JSON.
    quoted: Vec<String>,
    /// A bit for each required one.
    required: u64,
}

impl UsualKeys {
    /// `None` if the root has rules about its keys beyond which are listed and which required.
    pub fn of(root: &Node) -> Option<Self> {
        let object = &root.object;
        let is_simple = object.properties.len() <= u64::BITS as usize
            && (root.combinations.is_empty() && root.values.is_none())
            && (object.patterns.is_empty() && object.names.is_none())
            && (object.also_required.is_empty() && object.length == Length::default());
        let quote = |key: &String| Value::from(key.as_str()).to_string();
        let required = object
            .properties
            .iter()
            .rev()
            .map(|property| property.required);
        is_simple.then(|| Self {
            quoted: object.keys.all().iter().map(quote).collect(),
            required: required.fold(0, |bits, required| bits << 1 | u64::from(required)),
        })
    }
}

impl Rules {
    /// `found` receives the text of each root property.
    pub(super) fn usual<'t>(&self, text: &'t str, found: &mut [&'t str]) -> Option<()> {
        let keys = self.usual_keys.as_ref()?;
        let properties = &self.nodes[0].object.properties;
        let mut cursor = Cursor::inside(text, b'{').ok()?;
        let (mut given, mut next) = (0u64, 0);
        let mut more = !cursor.eat(b'}');
        while more {
            // Keys mostly come in the order of the schema.
            let position = match keys.quoted.get(next) {
                Some(key) if cursor.eat_text(key) => next,
                _ => keys.quoted.iter().position(|key| cursor.eat_text(key))?,
            };
            if given & 1 << position != 0 || !cursor.eat(b':') {
                return None;
            }
            let value = cursor.value().ok()?;
            let property = &properties[position];
            let (node, kind) = (&self.nodes[property.node], Types::of(value));
            let fits = match node.is_compound(kind) {
                false => node.allows_type(kind, value) && node.allows(kind, value),
                true => self.fits_unchanged(node, value),
            };
            if !fits && !property.is_left_null(value) {
                return None;
            }
            found[position] = value;
            (given, next) = (given | 1 << position, position + 1);
            more = cursor.separator(b'}').ok()?;
        }
        cursor.end().ok().filter(|()| keys.required & !given == 0)
    }

    #[inline(never)]
    fn fits_unchanged(&self, node: &Node, text: &str) -> bool {
        let mut walk = Walk::new(self, false);
        walk.node(node, text) == Ok(None) && !walk.too_deep
    }
}
