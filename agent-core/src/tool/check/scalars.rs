//! The rules for numbers, strings and fixed values, and the words for what a node expects.

use super::{
    json::{self, Types},
    lookup::Lookup,
    number::{Number, canonical, is_plain_integer, is_surely_finite},
    problem::{Problem, listed, suggestion},
    rules::{Combination, Id, Length, Node, NumberRules, Rules, StringRules},
};

const MAX_CHOICES: usize = 30;

impl Node {
    /// Whether the value has a type that the node allows, spelled as Rust reads that type.
    #[inline(always)]
    pub(super) fn allows_type(&self, kind: Types, text: &str) -> bool {
        self.types.overlaps(kind)
            && (kind != Types::NUMBER
                || self.types.overlaps(Types::FRACTION)
                || is_plain_integer(text))
    }

    /// Whether the value keeps the rules for numbers, strings and fixed values.
    #[inline(always)]
    pub(super) fn allows(&self, kind: Types, text: &str) -> bool {
        let in_bounds = match kind {
            Types::NUMBER => self.number.allow(text),
            Types::STRING => self.string.as_ref().is_none_or(|rules| rules.allow(text)),
            _ => true,
        };
        in_bounds && self.allows_value(text)
    }

    #[inline(always)]
    pub(super) fn allows_value(&self, text: &str) -> bool {
        self.values
            .as_ref()
            .is_none_or(|values| values.position(text).is_some() || is_respelling_of(values, text))
    }

    /// The types that its rules are about, for a schema that names none.
    fn constrained_types(&self) -> Types {
        let has_keys = !self.object.properties.is_empty();
        let constrained = [
            (Types::NUMBER, self.number.bounded),
            (Types::STRING, self.string.is_some()),
            (
                Types::ARRAY,
                self.list.length != Length::default() || self.list.rest.is_some(),
            ),
            (Types::OBJECT, has_keys),
        ];
        let types = constrained.into_iter().filter(|entry| entry.1);
        types.fold(Types::NONE, |all, entry| all.with(entry.0))
    }

    /// The values of `enum` or `const`, as JSON.
    pub(super) fn fixed_values(&self) -> Option<&[String]> {
        self.values.as_ref().map(Lookup::all)
    }
}

impl NumberRules {
    #[inline(always)]
    pub(super) fn allow(&self, text: &str) -> bool {
        if !self.bounded && is_surely_finite(text) {
            return true;
        }
        match (&self.integers, text.parse()) {
            (Some(range), Ok(integer)) => range.contains(&integer),
            _ => self.allow_any(Number::parse(text)),
        }
    }

    fn allow_any(&self, number: Number) -> bool {
        !matches!(number, Number::Float(float) if !float.is_finite())
            && self.least.is_none_or(|least| number >= least)
            && self.most.is_none_or(|most| number <= most)
            && self.above.is_none_or(|above| number > above)
            && self.below.is_none_or(|below| number < below)
            && self.step.is_none_or(|step| number.is_multiple_of(step))
    }

    fn words(&self) -> String {
        let mut words = match (self.least, self.most) {
            (Some(least), Some(most)) => format!(" from {least} to {most}"),
            (Some(least), None) => format!(" of at least {least}"),
            (None, Some(most)) => format!(" of at most {most}"),
            (None, None) => String::new(),
        };
        for (bound, relation) in [
            (self.above, "above"),
            (self.below, "below"),
            (self.step, "in steps of"),
        ] {
            words.extend(bound.map(|bound| format!(" {relation} {bound}")));
        }
        words
    }
}

impl StringRules {
    pub(super) fn allow(&self, text: &str) -> bool {
        json::string(text).is_some_and(|value| {
            self.length.allows(value.chars().count())
                && self
                    .pattern
                    .as_ref()
                    .is_none_or(|pattern| pattern.is_match(&value))
                && self
                    .format
                    .as_ref()
                    .is_none_or(|format| format.accepts(&value))
        })
    }

    fn words(&self) -> String {
        let mut words = self.length.words("characters");
        words.extend(
            self.pattern
                .as_ref()
                .map(|pattern| format!(" that matches {pattern}")),
        );
        words.extend(
            self.format
                .as_ref()
                .map(|format| format!(" that is {}", format.example)),
        );
        words
    }
}

impl Length {
    pub(super) fn words(self, unit: &str) -> String {
        let unit = match (self.least, self.most) {
            (..=1, Some(1)) => unit.trim_end_matches('s'),
            _ => unit,
        };
        match (self.least, self.most) {
            (0, None) => String::new(),
            (least, None) => format!(" of {least} or more {unit}"),
            (least, Some(most)) if least == most => format!(" of exactly {most} {unit}"),
            (0, Some(most)) => format!(" of at most {most} {unit}"),
            (least, Some(most)) => format!(" of {least} to {most} {unit}"),
        }
    }
}

impl Rules {
    /// What a value must be, such as "an integer from 1 to 100".
    #[cold]
    pub(super) fn expectation(&self, node: &Node) -> String {
        self.words(node, 3)
    }

    #[cold]
    pub(super) fn does_not_fit(&self, node: &Node, text: &str) -> Problem {
        wrong_value(&self.expectation(node), [node], text)
    }

    #[cold]
    pub(super) fn is_banned(&self, banned: &Node, text: &str) -> Problem {
        match banned.values.is_some() || banned.types != Types::ANY {
            true => Problem::new(format!("must not be {}", self.expectation(banned))),
            false => Problem::expected("a value that does not match the schema under `not`", text),
        }
    }

    #[cold]
    pub(super) fn fits_no_branch(&self, branches: &[Id], text: &str) -> Problem {
        let nodes = branches.iter().map(|id| &self.nodes[*id]);
        wrong_value(&self.choices(branches, 3), nodes, text)
    }

    fn choices(&self, branches: &[Id], levels: usize) -> String {
        let words = |id: &Id| self.words(&self.nodes[*id], levels - 1);
        let mut choices: Vec<_> = branches.iter().take(MAX_CHOICES).map(words).collect();
        choices.dedup();
        choices.extend((branches.len() > MAX_CHOICES).then(|| "…".to_owned()));
        choices.join(", or ")
    }

    fn words(&self, node: &Node, levels: usize) -> String {
        match node.fixed_values() {
            Some([only]) => return only.clone(),
            Some(values) => return format!("one of {}", listed(values.iter().map(String::as_str))),
            None if node.types == Types::NONE => return "nothing here".into(),
            None if node.types != Types::ANY => return self.type_words(node, node.types, levels),
            None if node.constrained_types() != Types::NONE => {
                return self.type_words(node, node.constrained_types(), levels);
            }
            None => {}
        }
        match node.combinations.first() {
            Some(Combination::Also(id)) if levels > 0 => self.words(&self.nodes[*id], levels - 1),
            Some(Combination::Union { branches, .. }) if levels > 0 => {
                self.choices(branches, levels)
            }
            Some(Combination::Not(_)) => "another value".into(),
            _ => "a finite JSON value".into(),
        }
    }

    fn type_words(&self, node: &Node, mut remaining: Types, levels: usize) -> String {
        let mut choices = Vec::new();
        for (types, _, words) in Types::NAMES {
            if remaining.with(types) != remaining {
                continue;
            }
            remaining = remaining.without(types);
            let details = match types {
                Types::NUMBER if !node.number.bounded => " (finite)".into(),
                Types::NUMBER | Types::INTEGER => node.number.words(),
                Types::STRING => node
                    .string
                    .as_ref()
                    .map(StringRules::words)
                    .unwrap_or_default(),
                Types::ARRAY => self.item_words(node, levels),
                Types::OBJECT => self.required_words(node, levels),
                _ => String::new(),
            };
            choices.push(format!("{words}{details}"));
        }
        choices.join(" or ")
    }

    fn item_words(&self, node: &Node, levels: usize) -> String {
        let mut words = node.list.length.words("items");
        let item = node.list.rest.map(|id| &self.nodes[id]);
        if let Some(item) = item.filter(|_| levels > 2 && node.list.leading.is_empty()) {
            words += &format!(", each {}", self.words(item, levels - 1));
        }
        words
    }

    fn required_words(&self, node: &Node, levels: usize) -> String {
        let required = node
            .object
            .properties
            .iter()
            .filter(|property| property.required);
        let keys = required.map(|property| match self.nodes[property.node].fixed_values() {
            Some([tag]) if levels > 0 => format!("`{}`: {tag}", property.name),
            _ => format!("`{}`", property.name),
        });
        match keys.collect::<Vec<_>>().join(", ") {
            keys if keys.is_empty() => keys,
            keys => format!(" with {keys}"),
        }
    }
}

fn wrong_value<'n>(
    expected: &str,
    nodes: impl IntoIterator<Item = &'n Node>,
    text: &str,
) -> Problem {
    let values = nodes.into_iter().filter_map(Node::fixed_values).flatten();
    let names = values.filter_map(|value| value.strip_prefix('"')?.strip_suffix('"'));
    let hint = suggestion(text.trim_matches('"'), names);
    Problem::expected(&format!("{expected}{hint}"), text)
}

#[cold]
fn is_respelling_of(values: &Lookup, text: &str) -> bool {
    // A string without escapes has only one spelling.
    (!text.starts_with('"') || text.contains('\\')) && values.position(&canonical(text)).is_some()
}
