//! The little that must be read from how a type is spelled: whether it borrows.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, Lifetime, PathArguments, Type, TypeReference, parse_quote};

/// The type without the brackets that a user or a `macro_rules!` variable put around it.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        other => other,
    }
}

pub fn reference(ty: &Type) -> Option<&TypeReference> {
    match bare(ty) {
        Type::Reference(reference) => Some(reference),
        _ => None,
    }
}

pub fn is_static(reference: &TypeReference) -> bool {
    let lifetime = reference.lifetime.as_ref();
    lifetime.is_some_and(|lifetime| lifetime.ident == "static")
}

/// Where the type starts and ends. An error underlines from a path's first token to its last.
pub fn ends(ty: &Type) -> (Span, Span) {
    let tokens = Vec::from_iter(ty.to_token_stream());
    let at = |token: Option<&TokenTree>| token.map_or_else(Span::call_site, TokenTree::span);
    (at(tokens.first()), at(tokens.last()))
}

fn holds(tokens: TokenStream, wanted: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => holds(group.stream(), wanted),
        other => wanted(other),
    })
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn borrows(ty: &Type) -> bool {
    holds(ty.to_token_stream(), &|token| is_punct(token, '&'))
}

/// The last name of a path, and the types in its angle brackets.
fn name_and_arguments(ty: &Type) -> Option<(&Ident, Vec<&Type>)> {
    let Type::Path(path) = bare(ty) else {
        return None;
    };
    let last = path.path.segments.last()?;
    let PathArguments::AngleBracketed(brackets) = &last.arguments else {
        return None;
    };
    let types = brackets.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some((&last.ident, types.collect()))
}

/// A reference to references, such as `&[&str]`, needs a value made for the call to point to.
/// Gives the type of that value, and the method that makes the parameter of an optional one.
pub fn intermediate(ty: &Type) -> Option<(Type, Option<TokenStream>)> {
    let optional = name_and_arguments(ty).filter(|(name, _)| *name == "Option");
    let optional = optional.and_then(|(_, arguments)| arguments.first().copied());
    let target = bare(&reference(optional.unwrap_or(ty))?.elem);
    let (value, method) = match target {
        _ if !borrows(target) => return None,
        Type::Slice(slice) => {
            let item = &slice.elem;
            (parse_quote!(::std::vec::Vec<#item>), quote!(.as_deref()))
        }
        other => (other.clone(), quote!(.as_ref())),
    };
    Some(match optional {
        Some(_) => (parse_quote!(::core::option::Option<#value>), Some(method)),
        None => (value, None),
    })
}

pub fn has_reference_to_references(ty: &Type) -> bool {
    match reference(ty) {
        Some(reference) => borrows(&reference.elem),
        None => name_and_arguments(ty)
            .is_some_and(|(_, types)| types.into_iter().any(has_reference_to_references)),
    }
}

pub fn has_keyword(ty: &Type, keyword: &str) -> bool {
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == keyword);
    holds(ty.to_token_stream(), &is_keyword)
}

fn starts_signature(token: &TokenTree) -> bool {
    let words = ["for", "fn", "Fn", "FnMut", "FnOnce"];
    matches!(token, TokenTree::Ident(word) if words.iter().any(|start| word == start))
}

/// The type with every lifetime, written or not, set to `name` (`static` or `_`).
pub fn with_lifetime(ty: impl ToTokens, name: &str) -> TokenStream {
    let mut output = TokenStream::new();
    let mut tokens = ty.into_token_stream().into_iter().peekable();
    while let Some(token) = tokens.next() {
        let span = token.span();
        if starts_signature(&token) {
            // The lifetimes in a function's signature are its own.
            output.extend([token]);
            output.extend(tokens.by_ref());
        } else if let TokenTree::Group(group) = &token {
            let mut inner = Group::new(group.delimiter(), with_lifetime(group.stream(), name));
            inner.set_span(span);
            output.extend([inner]);
        } else if is_punct(&token, '\'') {
            let span = tokens.next().map_or(span, |old| old.span());
            output.extend([token, Ident::new(name, span).into()]);
        } else if is_punct(&token, '&') && !tokens.peek().is_some_and(|next| is_punct(next, '\'')) {
            output.extend([token]);
            Lifetime::new(&format!("'{name}"), span).to_tokens(&mut output);
        } else {
            output.extend([token]);
        }
    }
    output
}
