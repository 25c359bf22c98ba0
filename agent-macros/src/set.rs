//! Reads the entries of `tool_set!` and generates its code.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::{
    Attribute, Expr, Path, Token,
    parse::{Parse, ParseStream},
    punctuated::Punctuated,
    spanned::Spanned,
};

const ENTRY_FORMS: &str = "an entry is `tool`, `tool(state)` or `..set`, with commas between";

struct Set {
    krate: TokenTree,
    entries: Vec<(Vec<Attribute>, Entry)>,
}

enum Entry {
    Tool(Path, Vec<Expr>),
    Spread(Expr),
}

impl Parse for Set {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let krate = input.parse()?;
        input.parse::<Token![;]>()?;
        let mut entries = Vec::new();
        while !input.is_empty() {
            entries.push((input.call(Attribute::parse_outer)?, input.parse()?));
            if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                return Err(input.error(ENTRY_FORMS));
            }
        }
        Ok(Self { krate, entries })
    }
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.parse::<Option<Token![..]>>()?.is_some() {
            return input.parse().map(Self::Spread);
        }
        let path = Path::parse_mod_style(input)
            .or_else(|_| input.parse())
            .map_err(|error| syn::Error::new(error.span(), ENTRY_FORMS))?;
        let mut state = Vec::new();
        if input.peek(syn::token::Paren) {
            let values;
            syn::parenthesized!(values in input);
            state.extend(Punctuated::<Expr, Token![,]>::parse_terminated(&values)?);
        }
        Ok(Self::Tool(path, state))
    }
}

pub fn expand(input: TokenStream) -> TokenStream {
    let Set { krate, entries } = match syn::parse2(input) {
        Ok(set) => set,
        Err(error) => return error.to_compile_error(),
    };
    let registry = syn::Ident::new("registry", Span::mixed_site());
    let names = syn::Ident::new("names", Span::mixed_site());
    let (mut checks, mut additions) = (Vec::new(), Vec::new());
    let mut aliases = Vec::new();
    for (attributes, entry) in &entries {
        match entry {
            Entry::Spread(set) => additions.push(quote!(#(#attributes)* #registry.spread(#set);)),
            Entry::Tool(path, state) => {
                // The path is resolved once, so a wrong one is reported once.
                let alias = format_ident!(
                    "__Tool{}",
                    aliases.len(),
                    span = Span::call_site().located_at(path.span())
                );
                let path = blind_to_variables(path);
                aliases.push(quote!(#(#attributes)* type #alias = #path;));
                let declared = quote!(<#alias as #krate::__private::Declared>);
                let tool =
                    quote_spanned!(alias.span()=> <#alias as #krate::__private::Declared>::Tool);
                let refusal =
                    quote_spanned!(path.span()=> ::core::panic!("{}", #declared::LISTED_TWICE));
                checks
                    .push(quote!(#(#attributes)* if #names.repeats(#declared::NAME) { #refusal }));
                additions.push(quote! {
                    #(#attributes)*
                    #registry.add(<#tool as #krate::__private::Bind<_>>::bind(#krate::__private::Given((#(#state,)*))));
                });
            }
        }
    }
    let slots = 4 * checks.len() + 1;
    quote! {{
        #(#aliases)*
        #[allow(unused)]
        const _: () = {
            let mut #names = #krate::__private::Names::<#slots>::EMPTY;
            #(#checks)*
        };
        #[allow(unused_mut)]
        let mut #registry = <#krate::__private::Registry as ::core::default::Default>::default();
        #(#additions)*
        #registry.finish()
    }}
}

/// A variable listed without `..` would otherwise draw advice about closures.
fn blind_to_variables(path: &Path) -> TokenStream {
    // `gen` is a keyword in this crate's edition, which the name would take on.
    let Some(mut name) = path.get_ident().filter(|name| *name != "gen").cloned() else {
        return quote!(#path);
    };
    name.set_span(Span::mixed_site().located_at(name.span()));
    quote!(#name)
}
