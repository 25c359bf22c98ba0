//! Checks one value against one node: its type, its repair, and unions.

use super::{
    json::{self, Types},
    number::{as_plain_integer, is_plain_integer},
    problem::Problem,
    rules::{Combination, Id, Node, Rules},
};
use std::collections::BTreeMap;

const MAX_BYTES: usize = 32 << 20;
pub(super) const MAX_DEPTH: usize = 64;
/// A schema can refer to itself without the input getting any deeper.
const MAX_COMBINATION_DEPTH: usize = 4 * MAX_DEPTH;
/// How often JSON may be wrapped in a string inside such a string.
const MAX_WRAPPING: usize = 3;

/// `Ok(None)` if the value fits, and `Ok(Some(text))` if that repaired form of it does.
pub(super) type Verdict = Result<Option<String>, Vec<Problem>>;

/// Gets the checked text, and each root property's part of it (empty if absent).
type Accept<'a, T> = dyn FnMut(&str, &[&str]) -> Result<T, Problem> + 'a;

impl Rules {
    /// Checks the arguments of a call, and hands them on if they fit or can be repaired.
    #[inline]
    pub fn arguments<T>(&self, text: &str, accept: &mut Accept<'_, T>) -> Result<T, Vec<Problem>> {
        self.checked_arguments(text, true, accept)
    }

    fn checked_arguments<T>(
        &self,
        text: &str,
        repair: bool,
        accept: &mut Accept<'_, T>,
    ) -> Result<T, Vec<Problem>> {
        let root = &self.nodes[0];
        let text = if text.is_empty() { "{}" } else { text };
        let (mut few, mut many) = Default::default();
        let found = super::containers::slots(root, &mut few, &mut many);
        let repaired = if text.starts_with('{') && root.combinations.is_empty() {
            within_size(text)?;
            let mut walk = Walk::new(self, repair);
            let verdict = walk.object(root, text, found);
            walk.finish(verdict)?
        } else {
            let checked = self.value(text)?;
            if !root.combinations.is_empty() {
                return accept(&checked, &[]).map_err(|problem| vec![problem]);
            }
            Some(checked)
        };
        match repaired {
            None => accept(text, found).map_err(|problem| vec![problem]),
            Some(repaired) => self.checked_arguments(&repaired, false, accept),
        }
    }

    /// Checks any value against the root, and gives it as it should be parsed.
    pub fn value(&self, text: &str) -> Result<String, Vec<Problem>> {
        self.value_at(0, text)
    }

    /// Checks the default of the root's property at this position.
    pub fn default(&self, position: usize, text: &str) -> Result<String, Vec<Problem>> {
        self.value_at(self.nodes[0].object.properties[position].node, text)
    }

    fn value_at(&self, id: Id, text: &str) -> Result<String, Vec<Problem>> {
        within_size(text)?;
        let text = json::valid(text).map_err(not_json)?;
        let mut walk = Walk::new(self, true);
        let verdict = walk.check(id, text);
        Ok(walk.finish(verdict)?.unwrap_or_else(|| text.to_owned()))
    }
}

#[inline]
fn within_size(text: &str) -> Result<(), Vec<Problem>> {
    match text.len() {
        size if size > MAX_BYTES => Err(vec![Problem::new(format!(
            "the input has {size} bytes; the limit is {MAX_BYTES}"
        ))]),
        _ => Ok(()),
    }
}

#[cold]
pub(super) fn not_json(error: serde_json::Error) -> Vec<Problem> {
    vec![Problem::new(format!("not valid JSON: {error}"))]
}

pub(super) struct Walk<'r> {
    pub rules: &'r Rules,
    pub repair: bool,
    depth: usize,
    combination_depth: usize,
    wrapping: usize,
    too_deep: bool,
    /// Verdicts on containers by union, place and mode. Nested unions would cost 2^depth without.
    remembered: BTreeMap<(usize, usize, bool), Verdict>,
}

impl<'r> Walk<'r> {
    #[inline]
    fn new(rules: &'r Rules, repair: bool) -> Self {
        Self {
            rules,
            repair,
            depth: 0,
            combination_depth: 0,
            wrapping: 0,
            too_deep: false,
            remembered: BTreeMap::new(),
        }
    }

    #[inline]
    fn finish(self, verdict: Verdict) -> Verdict {
        if self.too_deep {
            let message =
                format!("the input is nested too deeply; the limit is {MAX_DEPTH} levels");
            return Err(vec![Problem::new(message)]);
        }
        verdict
    }

    #[inline]
    pub fn check(&mut self, id: Id, text: &str) -> Verdict {
        self.node(&self.rules.nodes[id], text)
    }

    /// Whether the value fits as it is.
    pub fn fits(&mut self, id: Id, text: &str) -> bool {
        let repair = std::mem::replace(&mut self.repair, false);
        let fits = self.check(id, text).is_ok();
        self.repair = repair;
        fits
    }

    pub fn node(&mut self, node: &Node, text: &str) -> Verdict {
        let kind = Types::of(text);
        let has_type = node.types.overlaps(kind)
            && (kind != Types::NUMBER
                || node.types.overlaps(Types::FRACTION)
                || is_plain_integer(text));
        if !has_type {
            return self.convert(node, text);
        }
        let repaired = match kind {
            Types::OBJECT | Types::ARRAY => self.container(node, text)?,
            Types::NUMBER if !node.number.allow(text) => return self.refuse(node, text),
            Types::STRING if node.string.as_ref().is_some_and(|rules| !rules.allow(text)) => {
                return self.refuse(node, text);
            }
            _ => None,
        };
        if !node.allows_value(repaired.as_deref().unwrap_or(text)) {
            return self.refuse(node, text);
        }
        match node.combinations.is_empty() {
            true => Ok(repaired),
            false => self.combinations(node, text, repaired),
        }
    }

    #[cold]
    fn refuse(&self, node: &Node, text: &str) -> Verdict {
        Err(vec![node.wrong_value(&self.rules.expectation(node), text)])
    }

    fn container(&mut self, node: &Node, text: &str) -> Verdict {
        // A node that only combines others leaves the descent to them.
        if node.types == Types::ANY
            && !node.combinations.is_empty()
            && node.has_no_container_rules()
        {
            return Ok(None);
        }
        self.too_deep |= self.depth >= MAX_DEPTH;
        if self.too_deep {
            return Err(Vec::new());
        }
        self.depth += 1;
        let verdict = if text.starts_with('[') {
            self.list(node, text)
        } else {
            let (mut few, mut many) = Default::default();
            self.object(
                node,
                text,
                super::containers::slots(node, &mut few, &mut many),
            )
        };
        self.depth -= 1;
        verdict
    }

    /// Tries the same value in the type that the node wants.
    #[cold]
    fn convert(&mut self, node: &Node, text: &str) -> Verdict {
        let converted = match Types::of(text) {
            _ if !self.repair => None,
            Types::NUMBER if node.types.overlaps(Types::INTEGER) => as_plain_integer(text),
            Types::STRING if self.wrapping < MAX_WRAPPING => unwrapped(text, node.types),
            _ => None,
        };
        let Some(converted) = converted else {
            return self.refuse(node, text);
        };
        self.wrapping += 1;
        let verdict = self.on_other_text(|walk| walk.node(node, &converted));
        self.wrapping -= 1;
        Ok(Some(verdict?.unwrap_or(converted)))
    }

    /// Verdicts are remembered by address, so those on a short-lived text are kept apart.
    pub fn on_other_text<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let remembered = std::mem::take(&mut self.remembered);
        let verdict = check(self);
        self.remembered = remembered;
        verdict
    }

    fn combinations(&mut self, node: &Node, text: &str, mut repaired: Option<String>) -> Verdict {
        self.too_deep |= self.combination_depth >= MAX_COMBINATION_DEPTH;
        for combination in &node.combinations {
            if self.too_deep {
                return Err(Vec::new());
            }
            self.combination_depth += 1;
            let verdict = match &repaired {
                None => self.remembering(node, combination, text),
                Some(text) => self.on_other_text(|walk| walk.combination(node, combination, text)),
            };
            self.combination_depth -= 1;
            repaired = verdict?.or(repaired);
        }
        Ok(repaired)
    }

    fn remembering(&mut self, node: &Node, combination: &Combination, text: &str) -> Verdict {
        let is_outermost = self.combination_depth == 1;
        let key = (
            std::ptr::from_ref(combination).addr(),
            text.as_ptr().addr(),
            self.repair,
        );
        if let Some(verdict) = self.remembered.get(&key) {
            return verdict.clone();
        }
        let verdict = self.combination(node, combination, text);
        if is_outermost {
            self.remembered.clear();
        } else {
            self.remembered.insert(key, verdict.clone());
        }
        verdict
    }

    fn combination(&mut self, node: &Node, combination: &Combination, text: &str) -> Verdict {
        match combination {
            Combination::Also(id) => self.check(*id, text),
            Combination::Union {
                branches,
                exactly_one,
            } => self.union(node, branches, *exactly_one, text),
            Combination::Not(id) if self.fits(*id, text) => {
                Err(vec![Problem::expected("another value", text)])
            }
            Combination::Not(_) => Ok(None),
            Combination::If {
                test,
                then,
                otherwise,
            } => {
                let branch = if self.fits(*test, text) {
                    then
                } else {
                    otherwise
                };
                branch.map_or(Ok(None), |id| self.check(id, text))
            }
        }
    }

    fn union(&mut self, node: &Node, branches: &[Id], exactly_one: bool, text: &str) -> Verdict {
        let likely = self.rules.likely_branches(branches, text);
        if let [only] = likely[..] {
            let verdict = self.check(only, text);
            if verdict.is_ok() || Types::of(text) != Types::STRING {
                return verdict;
            }
        }
        let fitting = likely.iter().filter(|id| self.fits(**id, text));
        match fitting.take(1 + usize::from(exactly_one)).count() {
            0 => {}
            1 => return Ok(None),
            _ => {
                return Err(vec![Problem::expected(
                    "a value that fits only one form",
                    text,
                )]);
            }
        }
        // A string may stand for a value of any branch.
        let tried = if text.starts_with('"') {
            branches
        } else {
            &likely
        };
        let mut nearest: Option<Vec<Problem>> = None;
        for id in tried {
            match self.check(*id, text) {
                Ok(repaired) => return Ok(repaired),
                Err(problems) if !problems.iter().any(Problem::is_nested) => {}
                Err(problems) if nearest.as_ref().is_some_and(|n| n.len() <= problems.len()) => {}
                Err(problems) => nearest = Some(problems),
            }
        }
        nearest.map_or_else(|| self.refuse(node, text), Err)
    }
}

impl Rules {
    /// The branches that the value's type, tag and variant key do not rule out.
    fn likely_branches(&self, branches: &[Id], text: &str) -> Vec<Id> {
        let kind = Types::of(text);
        let mut likely = branches.to_vec();
        likely.retain(|id| self.nodes[*id].types.overlaps(kind));
        if kind != Types::OBJECT || likely.len() < 2 {
            return likely;
        }
        let mut members = Vec::new();
        _ = json::members(text, |key, value| members.push((key, value)));
        likely.retain(|id| {
            let properties = &self.nodes[*id].object.properties;
            properties
                .iter()
                .filter(|property| property.required)
                .all(|property| {
                    let rules = &self.nodes[property.node];
                    let is_tag =
                        matches!(rules.values.as_deref(), Some([tag]) if tag.starts_with('"'));
                    match members.iter().find(|(key, _)| *key == property.name) {
                        Some((_, value)) => !is_tag || rules.allows_value(value),
                        None => !is_tag && properties.len() > 1,
                    }
                })
        });
        likely
    }
}

/// The JSON inside a string, if it is all of the string and of a wanted type.
fn unwrapped(text: &str, wanted: Types) -> Option<String> {
    let inner = json::string(text).ok()?;
    let inner = json::valid(&inner).ok()?;
    let kind = Types::of(inner);
    (kind != Types::NULL && wanted.overlaps(kind)).then(|| inner.to_owned())
}
