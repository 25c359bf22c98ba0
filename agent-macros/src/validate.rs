//! Finds the mistakes that need no type information.

use crate::{
    attribute::{literal, number},
    errors::Errors,
    model::{Argument, Parameter, Source, Tool},
    types::{borrows, has_keyword, has_reference_to_references, intermediate, reference},
};
use syn::{GenericParam, Lit, LitStr, Safety, Signature};

pub fn validate(tool: &Tool, errors: &mut Errors) {
    let signature = &tool.function.sig;
    errors.keep(tool.function.modifiers.require_empty());
    validate_signature(signature, errors);
    validate_name(&tool.name, "a tool", "_-", errors);
    match tool.keys.description.as_ref().and_then(literal) {
        Some(Lit::Str(text)) if text.value().trim().is_empty() => {
            errors.add(text, "the description is empty; say what the tool does and when to use it");
        }
        _ if tool.description.is_none() && !tool.keys.description_attempted => errors.add(
            &signature.ident,
            r#"the model needs a description; add a `///` comment or `#[tool(description = "...")]`"#,
        ),
        _ => {}
    }
    if let (Some(_), Some(exclusive)) = (&tool.keys.read_only, &tool.keys.exclusive) {
        let message = "`exclusive` is for tools that change something, and `read_only` says that this one does not; keep one";
        errors.add(exclusive, message);
    }
    let mut names = Vec::new();
    for parameter in &tool.parameters {
        validate_parameter(parameter, errors);
        if let Source::Model(argument) = &parameter.source {
            validate_argument(argument, errors);
            let name = argument.name.value();
            if names.contains(&name) {
                errors.add(
                    &argument.name,
                    format!("two parameters are named `{name}`; rename one"),
                );
            }
            if parameter.cfgs.is_empty() {
                names.push(name);
            }
        }
    }
}

fn validate_signature(signature: &Signature, errors: &mut Errors) {
    if let Some(receiver) = signature.receiver() {
        let message =
            "a tool cannot take `self`; make it a free function with `#[state] this: &YourType`";
        errors.add_in_signature(receiver, message);
    }
    let mut generics = signature.generics.params.iter();
    if let Some(generic) = generics.find(|generic| !matches!(generic, GenericParam::Lifetime(_))) {
        errors.add_in_signature(
            generic,
            "a tool cannot be generic, since it has one schema; use a concrete type",
        );
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        errors.add_in_signature(
            keyword,
            "a tool cannot be `unsafe`, since the model calls it; remove this",
        );
    }
}

fn validate_name(name: &LitStr, what: &str, punctuation: &str, errors: &mut Errors) {
    let text = name.value();
    let allowed = |c: char| c.is_ascii_alphanumeric() || punctuation.contains(c);
    if !(1..=64).contains(&text.len()) || !text.chars().all(allowed) {
        let message = format!(
            r#"the name of {what} has 1 to 64 ASCII letters, digits or any of `{punctuation}`; choose one with `name = "..."`"#
        );
        errors.add(name, message);
    }
}

fn validate_parameter(parameter: &Parameter, errors: &mut Errors) {
    let ty = &parameter.ty;
    if has_keyword(ty, "impl") {
        errors.add_in_signature(ty, "a tool cannot take `impl Trait`; use a concrete type");
    }
    let from_model = matches!(parameter.source, Source::Model(_));
    if from_model && has_keyword(ty, "mut") || reference(ty).is_some_and(|r| r.mutability.is_some())
    {
        let message = match parameter.source {
            Source::Model(_) => "a tool cannot take `&mut`; take the value, as in `mut name: Type`",
            _ => "calls share this value, so it cannot be `&mut`; take `&Mutex<Type>`",
        };
        errors.add_in_signature(ty, message);
    }
    if from_model && borrows(ty) && has_keyword(ty, "static") {
        let message =
            "an argument lasts only for its call; remove `'static`, or take an owned type";
        errors.add_in_signature(ty, message);
    } else if from_model
        && has_reference_to_references(intermediate(ty).as_ref().map_or(ty, |found| &found.0))
    {
        let message =
            "a tool cannot borrow this deeply; own the inner values, as in `&[Vec<String>]`";
        errors.add_in_signature(ty, message);
    }
    if let (Source::State, Some(cfg)) = (&parameter.source, parameter.cfgs.first()) {
        errors.add_in_signature(
            cfg,
            "`#[state]` is bound by position, so it cannot have `#[cfg]`; put that on the tool",
        );
    }
}

fn validate_argument(argument: &Argument, errors: &mut Errors) {
    let keys = &argument.keys;
    validate_name(&argument.name, "a parameter", "_-.", errors);
    let value = |bound: &Option<syn::Expr>| number(bound.as_ref()?)?.parse::<f64>().ok();
    for bound in [&keys.min, &keys.max].into_iter().flatten() {
        if literal(bound).is_some() && number(bound).is_none() {
            errors.add(
                bound,
                "a bound is a number: the value of a number, or the length of a string or list",
            );
        }
    }
    let (min, max) = (value(&keys.min), value(&keys.max));
    match (min, max, value(&keys.default)) {
        (Some(min), Some(max), _) if min > max => {
            errors.add(
                &keys.min,
                format!("`min` is above `max` ({max}), so no value fits"),
            );
        }
        (Some(min), _, Some(default)) if default < min => {
            errors.add(&keys.default, format!("the default is below `min` ({min})"));
        }
        (_, Some(max), Some(default)) if default > max => {
            errors.add(&keys.default, format!("the default is above `max` ({max})"));
        }
        _ => {}
    }
    if let Some(Lit::Str(pattern)) = keys.pattern.as_ref().and_then(literal)
        && let Err(error) = regex_lite::Regex::new(&pattern.value())
    {
        errors.add(pattern, format!("this pattern cannot be enforced: {error}"));
    }
}
