//! Reads the keys of `#[tool(...)]` and `#[arg(...)]`.

use crate::errors::Errors;
use proc_macro2::{Ident, TokenStream};
use syn::{
    Expr, Lit, LitInt, LitStr, Path, Token,
    ext::IdentExt,
    parse::{ParseStream, Parser},
};

const TOOL_KEYS: [&str; 8] = [
    "description",
    "name",
    "read_only",
    "exclusive",
    "timeout",
    "retries",
    "strict",
    "crate",
];
const ARG_KEYS: [&str; 5] = ["default", "min", "max", "pattern", "name"];

#[derive(Default)]
pub struct ToolKeys {
    pub description: Option<Expr>,
    /// A description may have been meant, so its absence is not a second mistake.
    pub description_attempted: bool,
    pub name: Option<LitStr>,
    pub read_only: Option<Ident>,
    pub exclusive: Option<Ident>,
    pub strict: Option<Ident>,
    pub timeout_millis: Option<u64>,
    pub retries: Option<u32>,
    pub krate: Option<Path>,
}

#[derive(Default)]
pub struct ArgKeys {
    pub default: Option<Expr>,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    pub pattern: Option<Expr>,
    pub name: Option<LitStr>,
    seen: Vec<&'static str>,
}

struct Entry {
    key: Ident,
    value: Option<Expr>,
}

impl ToolKeys {
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut keys = Self::default();
        let Some(entries) = errors.keep(entries(tokens, r#"description = "...""#)) else {
            keys.description_attempted = true;
            return keys;
        };
        let mut seen = Vec::new();
        for entry in entries {
            let meant = nearest(&entry.key.to_string(), &TOOL_KEYS);
            keys.description_attempted |= meant == Some("description");
            match errors.keep(entry.known("tool", &TOOL_KEYS, &mut seen)) {
                Some("description") => keys.description = errors.keep(entry.value(r#""...""#)),
                Some("name") => keys.name = errors.keep(entry.string(r#""find_orders""#)),
                Some("read_only") => keys.read_only = errors.keep(entry.flag()),
                Some("exclusive") => keys.exclusive = errors.keep(entry.flag()),
                Some("strict") => keys.strict = errors.keep(entry.flag()),
                Some("timeout") => keys.timeout_millis = errors.keep(entry.milliseconds()),
                Some("retries") => keys.retries = errors.keep(entry.count()),
                Some("crate") => keys.krate = errors.keep(entry.path()),
                _ => {}
            }
        }
        keys
    }
}

impl ArgKeys {
    pub fn parse_more(&mut self, tokens: TokenStream, errors: &mut Errors) {
        for entry in errors
            .keep(entries(tokens, "default = 20"))
            .into_iter()
            .flatten()
        {
            match errors.keep(entry.known("arg", &ARG_KEYS, &mut self.seen)) {
                Some("default") => self.default = errors.keep(entry.value("20")),
                Some("min") => self.min = errors.keep(entry.value("1")),
                Some("max") => self.max = errors.keep(entry.value("100")),
                Some("pattern") => self.pattern = errors.keep(entry.value(r#""^[a-z]+$""#)),
                Some("name") => self.name = errors.keep(entry.string(r#""user_id""#)),
                _ => {}
            }
        }
    }
}

fn entries(tokens: TokenStream, example: &str) -> syn::Result<Vec<Entry>> {
    let parser = |input: ParseStream<'_>| {
        let mut entries = Vec::new();
        while !input.is_empty() {
            let key = Ident::parse_any(input).map_err(|error| {
                syn::Error::new(error.span(), format!("expected a key, as in `{example}`"))
            })?;
            let value = match input.parse::<Option<Token![=]>>()? {
                Some(_) => Some(input.parse()?),
                None => None,
            };
            if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                return Err(
                    input.error("write keys as `key` or `key = value`, with commas between")
                );
            }
            entries.push(Entry { key, value });
        }
        Ok(entries)
    };
    parser.parse2(tokens)
}

fn nearest(given: &str, keys: &[&'static str]) -> Option<&'static str> {
    let scored = keys
        .iter()
        .map(|key| (strsim::jaro_winkler(given, key), *key));
    let (likeness, key) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= 0.8).then_some(key)
}

/// The literal that an expression is, also when it came through a `macro_rules!` variable.
pub fn literal(expression: &Expr) -> Option<&Lit> {
    match expression {
        Expr::Lit(literal) => Some(&literal.lit),
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}

/// The digits of a number literal, with its sign.
pub fn number(expression: &Expr) -> Option<String> {
    match (expression, literal(expression)) {
        (_, Some(Lit::Int(integer))) => Some(integer.base10_digits().into()),
        (_, Some(Lit::Float(float))) => Some(float.base10_digits().trim_end_matches('.').into()),
        (Expr::Group(group), _) => number(&group.expr),
        (Expr::Unary(unary), _) if matches!(unary.op, syn::UnOp::Neg(_)) => {
            Some(format!("-{}", number(&unary.expr)?))
        }
        _ => None,
    }
}

impl Entry {
    fn known(
        &self,
        attribute: &str,
        keys: &[&'static str],
        seen: &mut Vec<&'static str>,
    ) -> syn::Result<&'static str> {
        let given = self.key.to_string();
        let message = match nearest(&given, keys) {
            Some(key) if key == given && seen.contains(&key) => {
                format!("`{key}` is given twice; keep one")
            }
            Some(key) if key == given => {
                seen.push(key);
                return Ok(key);
            }
            Some(key) => format!("unknown key `{given}`; did you mean `{key}`?"),
            None if given == "description" => {
                "describe a parameter with a `///` comment above it".into()
            }
            None => format!(
                "unknown key `{given}`; `#[{attribute}]` takes {}",
                keys.join(", ")
            ),
        };
        Err(syn::Error::new_spanned(&self.key, message))
    }

    fn misuse(&self, what: &str, example: &str) -> syn::Error {
        let key = &self.key;
        let message = format!("`{key}` takes {what}, as in `{key} = {example}`");
        match &self.value {
            Some(value) => syn::Error::new_spanned(value, message),
            None => syn::Error::new_spanned(key, message),
        }
    }

    fn flag(&self) -> syn::Result<Ident> {
        match &self.value {
            None => Ok(self.key.clone()),
            Some(value) => {
                let message = format!(
                    "`{}` takes no value; write it alone, or leave it out",
                    self.key
                );
                Err(syn::Error::new_spanned(value, message))
            }
        }
    }

    fn value(&self, example: &str) -> syn::Result<Expr> {
        self.value
            .clone()
            .ok_or_else(|| self.misuse("a value", example))
    }

    fn string(&self, example: &str) -> syn::Result<LitStr> {
        match self.value.as_ref().and_then(literal) {
            Some(Lit::Str(string)) => Ok(string.clone()),
            _ => Err(self.misuse("a string literal", example)),
        }
    }

    fn count(&self) -> syn::Result<u32> {
        let count = match self.value.as_ref().and_then(literal) {
            Some(Lit::Int(count)) => LitInt::base10_parse(count).ok(),
            _ => None,
        };
        count.ok_or_else(|| self.misuse("a whole number", "2"))
    }

    fn milliseconds(&self) -> syn::Result<u64> {
        let text = self.string("").ok().map(|text| text.value());
        let duration = text.and_then(|text| humantime::parse_duration(&text).ok());
        let milliseconds = duration.and_then(|duration| u64::try_from(duration.as_millis()).ok());
        milliseconds
            .filter(|milliseconds| *milliseconds > 0)
            .ok_or_else(|| {
                self.misuse(
                    "a time above zero with its unit (ms, s, m or h)",
                    r#""90s""#,
                )
            })
    }

    fn path(&self) -> syn::Result<Path> {
        let tokens = quote::ToTokens::to_token_stream(&self.value);
        syn::parse2(tokens).map_err(|_| self.misuse("a path", "my_agent_core"))
    }
}
