//! Names that the API accepts, for tools whose own may have dots, slashes or any length.

use std::collections::HashSet;

const MAX_NAME: usize = 64;
const MAX_PREFIX: usize = 32;

pub(super) struct Names {
    prefix: String,
    taken: HashSet<String>,
    /// Counts across all names, so that many clashes cost no more than a few.
    clashes: usize,
}

fn is_allowed(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn is_valid(name: &str) -> bool {
    name.len() <= MAX_NAME && name.chars().all(is_allowed)
}

impl Names {
    pub fn new(prefix: String) -> Result<Self, String> {
        if prefix.len() > MAX_PREFIX || !is_valid(&prefix) {
            return Err(format!(
                "the prefix `{prefix}` must have at most {MAX_PREFIX} letters, digits, `_` or `-`"
            ));
        }
        Ok(Self {
            prefix,
            taken: HashSet::new(),
            clashes: 0,
        })
    }

    /// Keeps the names that need no change for their own tools.
    pub fn reserve<'a>(&mut self, remote_names: impl Iterator<Item = &'a str>) {
        let prefixed = remote_names.map(|name| format!("{}{name}", self.prefix));
        self.taken.extend(prefixed.filter(|name| is_valid(name)));
    }

    pub fn local(&mut self, remote_name: &str) -> String {
        let wanted = format!("{}{remote_name}", self.prefix);
        if is_valid(&wanted) {
            return wanted;
        }
        let allowed = wanted.chars().map(|c| if is_allowed(c) { c } else { '_' });
        let stem: String = allowed.take(MAX_NAME).collect();
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            self.clashes += 1;
            let suffix = format!("_{}", self.clashes + 1);
            name = format!("{stem:.room$}{suffix}", room = MAX_NAME - suffix.len());
        }
        name
    }
}
