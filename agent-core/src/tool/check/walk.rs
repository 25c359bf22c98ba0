//! Checks one value against one node: its type, its repair, and unions.

use super::{
    dependent::{has_key, require},
    json::{self, Types},
    number::as_plain_integer,
    problem::Problem,
    rules::{Combination, Id, Node, Rules},
    split::{self, MAX_DEPTH, Unreadable},
};
use rustc_hash::FxHashMap;

/// A schema can refer to itself without the input getting any deeper.
const MAX_COMBINATION_DEPTH: usize = 4 * MAX_DEPTH;
/// How often JSON may be wrapped in a string inside such a string.
const MAX_WRAPPING: usize = 3;

/// `Ok(None)` if the value fits, and `Ok(Some(text))` if that repaired form of it does.
pub(super) type Verdict = Result<Option<String>, Vec<Problem>>;

pub(super) struct Walk<'r> {
    pub rules: &'r Rules,
    pub repair: bool,
    depth: usize,
    combination_depth: usize,
    wrapping: usize,
    pub too_deep: bool,
    /// Verdicts on containers by union, place and mode. Nested unions would cost 2^depth without.
    remembered: FxHashMap<(usize, usize, bool), Verdict>,
}

impl<'r> Walk<'r> {
    #[inline]
    pub fn new(rules: &'r Rules, repair: bool) -> Self {
        Self {
            rules,
            repair,
            depth: 0,
            combination_depth: 0,
            wrapping: 0,
            too_deep: false,
            remembered: FxHashMap::default(),
        }
    }

    #[cold]
    pub fn unreadable(&mut self, reason: Unreadable) -> Vec<Problem> {
        self.too_deep |= matches!(reason, Unreadable::TooDeep);
        vec![Problem::new("has a key that is not valid Unicode")]
    }

    #[inline(always)]
    pub fn check(&mut self, id: Id, text: &str) -> Verdict {
        self.node(&self.rules.nodes[id], text)
    }

    /// Checks with no repair but the spelling of integers, which to a schema are the same value.
    pub fn as_it_is(&mut self, id: Id, text: &str) -> Verdict {
        let repair = std::mem::replace(&mut self.repair, false);
        let verdict = self.check(id, text);
        self.repair = repair;
        verdict
    }

    pub fn fits(&mut self, id: Id, text: &str) -> bool {
        self.as_it_is(id, text).is_ok()
    }

    #[inline(always)]
    pub fn node(&mut self, node: &Node, text: &str) -> Verdict {
        let kind = Types::of(text);
        if !node.allows_type(kind, text) {
            self.convert(node, text)
        } else if node.is_compound(kind) {
            self.compound(node, kind, text)
        } else if node.allows(kind, text) {
            Ok(None)
        } else {
            self.refuse(node, text)
        }
    }

    fn compound(&mut self, node: &Node, kind: Types, text: &str) -> Verdict {
        let repaired = match kind.overlaps(Types::CONTAINER) {
            true => self.container(node, text)?,
            false => None,
        };
        if !node.allows(kind, repaired.as_deref().unwrap_or(text)) {
            return self.refuse(node, text);
        }
        self.combinations(node, text, repaired)
    }

    #[cold]
    fn refuse(&self, node: &Node, text: &str) -> Verdict {
        Err(vec![self.rules.does_not_fit(node, text)])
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
            self.object(node, text)
        };
        self.depth -= 1;
        verdict
    }

    /// Tries the same value in the type that the node wants.
    #[cold]
    fn convert(&mut self, node: &Node, text: &str) -> Verdict {
        let converted = match Types::of(text) {
            Types::NUMBER if node.types.overlaps(Types::INTEGER) => as_plain_integer(text),
            Types::STRING if self.repair && self.wrapping < MAX_WRAPPING => {
                unwrapped(text, node.types)
            }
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
            self.remembered = FxHashMap::default();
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
            } => self.union(branches, *exactly_one, text),
            Combination::Not(id) if self.fits(*id, text) => {
                Err(vec![self.rules.is_banned(&self.rules.nodes[*id], text)])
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
            Combination::WithKey(key, id) if has_key(text, key) => self.check(*id, text),
            Combination::WithKey(..) => Ok(None),
            Combination::Requires(key, others) => require(key, others, text),
            Combination::Unevaluated(kind, rest) => self.unevaluated(node, *kind, *rest, text),
        }
    }

    fn union(&mut self, branches: &[Id], exactly_one: bool, text: &str) -> Verdict {
        let likely = self.rules.likely_branches(branches, text);
        if let [only] = likely[..] {
            let verdict = self.check(only, text);
            if verdict.is_ok() || Types::of(text) != Types::STRING {
                return verdict;
            }
        }
        let mut fitting = Vec::new();
        for id in &likely {
            match self.as_it_is(*id, text) {
                Ok(None) if !exactly_one => return Ok(None),
                verdict => fitting.extend(verdict),
            }
        }
        if exactly_one && fitting.len() > 1 {
            let expected = "a value that fits only one form";
            return Err(vec![Problem::expected(expected, text)]);
        }
        if let Some(respelled) = fitting.into_iter().next() {
            return Ok(respelled);
        }
        // A string may stand for a value of any branch.
        let tried = if text.starts_with('"') {
            branches
        } else {
            &likely
        };
        let mut nearest: Option<Vec<Problem>> = None;
        let mut is_tied = false;
        for id in tried {
            match self.check(*id, text) {
                Ok(repaired) => return Ok(repaired),
                Err(problems) if !problems.iter().any(Problem::is_nested) => {}
                Err(problems) => match &nearest {
                    Some(best) if best.len() < problems.len() => {}
                    Some(best) if best.len() == problems.len() => {
                        let paths = problems.iter().map(Problem::path);
                        is_tied |= !paths.eq(best.iter().map(Problem::path));
                    }
                    _ => (nearest, is_tied) = (Some(problems), false),
                },
            }
        }
        let mut problems = nearest.unwrap_or_default();
        // The faults of one variant alone would hide another that is just as near.
        if problems.is_empty() || is_tied && text.starts_with('{') {
            problems.insert(0, self.rules.fits_no_branch(branches, text));
        }
        Err(problems)
    }
}

impl Rules {
    /// The branches that the value's type, tag and variant key do not rule out.
    fn likely_branches(&self, branches: &[Id], text: &str) -> Vec<Id> {
        let kind = Types::of(text);
        let mut likely = branches.to_vec();
        likely.retain(|id| {
            let branch = &self.nodes[*id];
            branch.types.overlaps(kind) && (kind != Types::STRING || branch.allows_value(text))
        });
        if kind != Types::OBJECT || likely.len() < 2 {
            return likely;
        }
        let mut members = Vec::new();
        _ = split::members(text, |key, value| members.push((key, value)));
        likely.retain(|id| {
            let properties = &self.nodes[*id].object.properties;
            properties
                .iter()
                .filter(|property| property.required)
                .all(|property| {
                    let rules = &self.nodes[property.node];
                    let is_tag =
                        matches!(rules.fixed_values(), Some([tag]) if tag.starts_with('"'));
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
    let inner = json::string(text)?;
    let inner = json::valid(&inner).ok()?;
    let kind = Types::of(inner);
    (kind != Types::NULL && wanted.overlaps(kind)).then(|| inner.to_owned())
}
