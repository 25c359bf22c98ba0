//! The rules for numbers, strings and fixed values, and the words for what a node expects.

use super::{
    json::{self, Types},
    number::{Number, canonical_text, is_surely_finite},
    problem::{Problem, listed, suggestion},
    rules::{Combination, Length, Node, NumberRules, Rules, StringRules},
};

impl Node {
    #[inline]
    pub(super) fn allows_value(&self, text: &str) -> bool {
        self.values.as_ref().is_none_or(|values| {
            let among = |text: &str| values.iter().any(|value| value == text);
            // A string without escapes has only one spelling.
            let has_other_spellings = || !text.starts_with('"') || text.contains('\\');
            among(text) || has_other_spellings() && among(&canonical_text(text))
        })
    }

    #[cold]
    pub(super) fn wrong_value(&self, expected: &str, text: &str) -> Problem {
        let values = self.values.iter().flatten();
        let names = values.filter_map(|value| value.strip_prefix('"')?.strip_suffix('"'));
        let hint = suggestion(text.trim_matches('"'), names);
        Problem::expected(&format!("{expected}{hint}"), text)
    }
}

impl NumberRules {
    #[inline]
    pub(super) fn allow(&self, text: &str) -> bool {
        if !self.bounded && is_surely_finite(text) {
            return true;
        }
        let number = Number::parse(text);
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
        json::string(text).is_ok_and(|value| {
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

    fn words(&self, node: &Node, levels: usize) -> String {
        match node.values.as_deref() {
            Some([only]) => return only.clone(),
            Some(values) => return format!("one of {}", listed(values.iter().map(String::as_str))),
            None if node.types == Types::NONE => return "nothing here".into(),
            None if node.types != Types::ANY => return self.type_words(node, levels),
            None => {}
        }
        let inner = |id: &usize| self.words(&self.nodes[*id], levels - 1);
        match node.combinations.first() {
            Some(Combination::Also(id)) if levels > 0 => inner(id),
            Some(Combination::Union { branches, .. }) if levels > 0 => {
                let mut choices: Vec<_> = branches.iter().take(30).map(inner).collect();
                choices.dedup();
                choices.join(", or ")
            }
            _ => "a finite JSON value".into(),
        }
    }

    fn type_words(&self, node: &Node, levels: usize) -> String {
        let mut remaining = node.types;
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
                Types::ARRAY => node.list.length.words("items"),
                Types::OBJECT => self.required_words(node, levels),
                _ => String::new(),
            };
            choices.push(format!("{words}{details}"));
        }
        choices.join(" or ")
    }

    fn required_words(&self, node: &Node, levels: usize) -> String {
        let required = node
            .object
            .properties
            .iter()
            .filter(|property| property.required);
        let keys = required.map(
            |property| match self.nodes[property.node].values.as_deref() {
                Some([tag]) if levels > 0 => format!("`{}`: {tag}", property.name),
                _ => format!("`{}`", property.name),
            },
        );
        match keys.collect::<Vec<_>>().join(", ") {
            keys if keys.is_empty() => keys,
            keys => format!(" with {keys}"),
        }
    }
}
