//! What the macro needs to know about a function, with the user's tokens kept for their spans.

use crate::{
    attribute::{ArgKeys, ToolKeys, literal},
    errors::Errors,
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, FnArg, ItemFn, Lit, LitStr, Meta, Pat, PatType, Type, ext::IdentExt};

pub struct Tool {
    /// The function as it is emitted: without our attributes and doc comments on its parameters.
    pub function: ItemFn,
    pub keys: ToolKeys,
    pub name: LitStr,
    /// An expression of type `&'static str`.
    pub description: Option<TokenStream>,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub ty: Type,
    pub cfgs: Vec<Attribute>,
    pub source: Source,
}

pub enum Source {
    State,
    Context,
    Model(Box<Argument>),
}

pub struct Argument {
    pub name: LitStr,
    pub description: Option<TokenStream>,
    pub keys: ArgKeys,
}

impl Tool {
    pub fn new(mut function: ItemFn, keys: ToolKeys, errors: &mut Errors) -> Self {
        let mut parameters = Vec::new();
        for input in &mut function.sig.inputs {
            if let FnArg::Typed(input) = input {
                parameters.extend(Parameter::new(input, errors));
            }
        }
        let given = keys.description.as_ref().map(ToTokens::to_token_stream);
        Self {
            name: keys
                .name
                .clone()
                .unwrap_or_else(|| name_of(&function.sig.ident)),
            description: given.or_else(|| documentation(&function.attrs)),
            function,
            keys,
            parameters,
        }
    }

    pub fn is_method(&self) -> bool {
        self.function.sig.receiver().is_some()
    }
}

impl Parameter {
    fn new(input: &mut PatType, errors: &mut Errors) -> Option<Self> {
        let description = documentation(&input.attrs);
        let mut keys = ArgKeys::default();
        let mut mark: Option<&str> = None;
        for attribute in std::mem::take(&mut input.attrs) {
            let is = |name: &&str| attribute.path().is_ident(name);
            let Some(kind) = ["state", "context", "arg", "doc"].into_iter().find(is) else {
                input.attrs.push(attribute);
                continue;
            };
            match (kind, &attribute.meta) {
                ("doc", _) => continue,
                ("arg", Meta::List(list)) => keys.parse_more(list.tokens.clone(), errors),
                ("arg", _) => errors.add(
                    &attribute,
                    "`#[arg]` needs keys, as in `#[arg(default = 20)]`",
                ),
                (_, Meta::Path(_)) => {}
                _ => errors.add(&attribute, format!("`#[{kind}]` takes no keys")),
            }
            if let Some(earlier) = mark.replace(kind).filter(|earlier| *earlier != kind) {
                let message =
                    format!("a parameter cannot be both `#[{earlier}]` and `#[{kind}]`; keep one");
                errors.add_in_signature(&attribute, message);
            }
        }
        let source = match (mark, keys.name.clone().or_else(|| binding(&input.pat))) {
            (Some("state"), _) => Source::State,
            (Some("context"), _) => Source::Context,
            (_, Some(name)) => Source::Model(Box::new(Argument {
                name,
                description,
                keys,
            })),
            (_, None) => {
                let message = "the model needs a name for this parameter; write `name: Type`, and take it apart in the body";
                errors.add_in_signature(&input.pat, message);
                return None;
            }
        };
        let cfgs = input
            .attrs
            .iter()
            .filter(|attribute| attribute.path().is_ident("cfg"));
        Some(Self {
            ty: (*input.ty).clone(),
            cfgs: cfgs.cloned().collect(),
            source,
        })
    }
}

fn binding(pattern: &Pat) -> Option<LitStr> {
    match pattern {
        Pat::Ident(binding) => Some(name_of(&binding.ident)),
        _ => None,
    }
}

fn name_of(identifier: &Ident) -> LitStr {
    LitStr::new(&identifier.unraw().to_string(), identifier.span())
}

/// The doc comment as one string expression, unless it is blank.
fn documentation(attributes: &[Attribute]) -> Option<TokenStream> {
    let lines = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(&pair.value),
            _ => None,
        });
    let text = |line: &Expr| match literal(line) {
        Some(Lit::Str(text)) => {
            let text = text.value();
            Some(
                text.strip_prefix(' ')
                    .unwrap_or(&text)
                    .trim_end()
                    .to_owned(),
            )
        }
        _ => None,
    };
    if let Some(texts) = lines.clone().map(text).collect::<Option<Vec<_>>>() {
        let whole = texts.join("\n");
        return (!whole.trim().is_empty()).then(|| whole.trim().to_token_stream());
    }
    // A line such as `include_str!(..)` is known only after expansion.
    let lines = lines.map(|line| text(line).map_or(quote!(#line), |text| quote!(#text)));
    Some(quote!(::core::concat!(#(#lines, "\n"),*)))
}
