//! Generates the code for `#[tool]`.

use crate::{
    attribute::{ToolKeys, literal, number},
    errors::Errors,
    model::{Argument, Parameter, Source, Tool},
    types::{bare, borrows, ends, intermediate, is_static, reference, with_lifetime},
    validate::validate,
};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, ItemFn, Lit, ReturnType, Stmt, Type, spanned::Spanned};

pub fn tool(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let keys = ToolKeys::parse(attribute, &mut errors);
    let Ok(function) = parse_function(item.clone()) else {
        let message = "`#[tool]` goes on a free function with a body";
        let error = syn::Error::new(Span::call_site(), message).to_compile_error();
        return quote!(#error #item);
    };
    let tool = Tool::new(function, keys, &mut errors);
    validate(&tool, &mut errors);

    let function = &tool.function;
    if tool.is_method() {
        return quote!(#errors #function);
    }
    let (visibility, identifier, name) = (&function.vis, &function.sig.ident, &tool.name);
    let krate = tool
        .keys
        .krate
        .as_ref()
        .map_or(quote!(::agent_core), ToTokens::to_token_stream);
    let twice = format!(
        "two tools in this set are named `{}`; remove one, or rename it with `#[tool(name = \"...\")]`",
        name.value()
    );
    let binding = if errors.leave_the_signature_usable() {
        binding(&tool)
    } else {
        stub(&tool)
    };
    quote! {
        #errors
        // Here `async` chooses where the call runs, and the model passes arguments by name.
        #[allow(clippy::unused_async, clippy::too_many_arguments)]
        #function

        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #identifier {}

        #[allow(deprecated, clippy::all, clippy::pedantic)]
        const _: () = {
            use #krate::{self as __core, __private as __tool};

            impl __tool::Declared for #identifier {
                type Tool = Self;
                const NAME: &'static str = #name;
                const LISTED_TWICE: &'static str = #twice;
            }
            #binding
        };
    }
}

/// The body is passed on unread, which is quicker, and leaves its mistakes to the compiler.
fn parse_function(item: TokenStream) -> syn::Result<ItemFn> {
    let mut tokens = Vec::from_iter(item);
    let mut body = None;
    if let Some(TokenTree::Group(group)) = tokens.last_mut()
        && group.delimiter() == Delimiter::Brace
    {
        let mut empty = Group::new(Delimiter::Brace, TokenStream::new());
        empty.set_span(group.span());
        body = Some(std::mem::replace(group, empty).stream());
    }
    let mut function: ItemFn = syn::parse2(tokens.into_iter().collect())?;
    let body = body.map(|body| Stmt::Expr(Expr::Verbatim(body), None));
    function.block.stmts.extend(body);
    Ok(function)
}

/// Lets `tool_set!` list a broken tool without a second error.
fn stub(tool: &Tool) -> TokenStream {
    let identifier = &tool.function.sig.ident;
    quote! {
        impl<__S> __tool::Bind<__tool::Given<__S>> for #identifier {
            fn bind(_: __tool::Given<__S>) -> __core::Tool {
                ::core::unreachable!()
            }
        }
    }
}

/// The generated pieces, each with an entry for the parameters that need one.
#[derive(Default)]
struct Pieces {
    state_types: Vec<TokenStream>,
    context_needs: Vec<TokenStream>,
    descriptions: Vec<TokenStream>,
    takes: Vec<TokenStream>,
    passes: Vec<TokenStream>,
}

fn binding(tool: &Tool) -> TokenStream {
    let mut pieces = Pieces::default();
    for parameter in &tool.parameters {
        pieces.add(parameter);
    }
    let work = work(tool, &pieces.passes);
    let Pieces {
        state_types,
        context_needs,
        descriptions,
        takes,
        ..
    } = pieces;
    let given: Vec<_> = (0..state_types.len())
        .map(|n| format_ident!("__S{n}"))
        .collect();
    let positions = (0..state_types.len()).map(syn::Index::from);

    let Tool {
        name,
        description,
        keys,
        ..
    } = tool;
    let identifier = &tool.function.sig.ident;
    // Its absence has been reported.
    let description = description.clone().unwrap_or(quote!(""));
    let [read_only, exclusive, strict] =
        [&keys.read_only, &keys.exclusive, &keys.strict].map(Option::is_some);
    let (timeout_millis, retries) = (option(keys.timeout_millis), option(keys.retries));
    quote! {
        static __SPEC: __tool::Spec = __tool::Spec {
            name: #name,
            description: #description,
            read_only: #read_only,
            exclusive: #exclusive,
            strict: #strict,
            timeout_millis: #timeout_millis,
            retries: #retries,
            context: &[#(#context_needs),*],
            describe: |__parameters| { #(#descriptions)* },
            start: |__call| {
                #(#takes)*
                #work
            },
            schema: __tool::Evaluated::new(),
        };

        impl<#(#given: __tool::State<#state_types>),*> __tool::Bind<__tool::Given<(#(#given,)*)>> for #identifier {
            fn bind(__given: __tool::Given<(#(#given,)*)>) -> __core::Tool {
                __SPEC.bind(::std::vec![#(<#state_types as __tool::Shared>::erase(__given.0.#positions.share())),*])
            }
        }
    }
}

/// Calls the function and converts what it returns.
fn work(tool: &Tool, passes: &[TokenStream]) -> TokenStream {
    let signature = &tool.function.sig;
    let identifier = &signature.ident;
    let returned = match &signature.output {
        ReturnType::Type(_, ty) => ty.span(),
        ReturnType::Default => identifier.span(),
    };
    let value = syn::Ident::new("__value", Span::call_site().located_at(returned));
    let wait = signature.asyncness.map(|_| quote!(.await));
    let body = quote! {{
        use __tool::choices::*;
        let __returned = #identifier(#(#passes),*) #wait;
        match (&&__tool::Probe::of(&__returned)).tool_return().split(__returned) {
            ::core::result::Result::Ok(#value) => (&&&__tool::Probe::of(&#value)).tool_output().convert(#value),
            ::core::result::Result::Err(#value) => (&&&&__tool::Probe::of(&#value)).tool_error().convert(#value),
        }
    }};
    let at_name = Span::call_site().located_at(identifier.span());
    match signature.asyncness {
        Some(_) => quote_spanned!(at_name=> __tool::Call::future(__call, async move #body)),
        None => quote_spanned!(at_name=> __tool::Call::thread(__call, move || #body)),
    }
}

impl Pieces {
    fn add(&mut self, parameter: &Parameter) {
        let Parameter { ty, cfgs, source } = parameter;
        let local = format_ident!("__argument{}", self.takes.len(), span = ends(ty).1);
        // A `&'static` reference outlives the set, so it is itself the value that is bound.
        let borrowed = reference(ty).filter(|reference| !is_static(reference));
        let shared = borrowed.map_or(ty, |reference| bare(&reference.elem));
        let shared = with_lifetime(shared, "static");
        let lent = match borrowed {
            Some(_) => quote!(&*#local),
            None => quote!(<#shared as __tool::Cloned>::of(&#local)),
        };
        let (take, pass) = match source {
            Source::State => {
                let position = self.state_types.len();
                self.state_types.push(shared.clone());
                (
                    quote!(<#shared as __tool::Shared>::state(__call, #position)),
                    lent,
                )
            }
            Source::Context => {
                self.context_needs
                    .push(quote!(#(#cfgs)* <#shared as __tool::ContextValue>::need));
                (
                    quote!(<#shared as __tool::ContextValue>::context(__call)),
                    lent,
                )
            }
            Source::Model(argument) => {
                let (owned, pass) = owned_and_passed(ty, &local);
                let description = describe(argument, ty, &owned);
                self.descriptions.push(quote!(#(#cfgs)* #description;));
                (quote!(<#owned as __tool::Argument>::take(__call)), pass)
            }
        };
        self.takes.push(quote!(#(#cfgs)* let #local = #take?;));
        self.passes.push(quote!(#(#cfgs)* #pass));
    }
}

/// The type that an argument is parsed as, and how the function gets it from `local`.
fn owned_and_passed(ty: &Type, local: &syn::Ident) -> (TokenStream, TokenStream) {
    if !borrows(ty) {
        return (with_lifetime(ty, "static"), quote!(#local));
    }
    let (borrowed, ampersand, method) = match intermediate(ty) {
        Some((value, None)) => (value, Some(quote!(&)), None),
        Some((value, method)) => (value, None, method),
        None => (ty.clone(), None, None),
    };
    let lasting = with_lifetime(&borrowed, "static");
    let (start, end) = ends(ty);
    // Each use spans exactly the type, so that the compiler merges their errors into one.
    let as_borrowed = quote_spanned!(start=> <#lasting as __tool::Borrowed>);
    let argument = quote_spanned!(start=> &#local);
    (
        quote_spanned!(end=> #as_borrowed::Owned),
        quote_spanned!(end=> #ampersand #as_borrowed::lend(#argument) #method),
    )
}

fn describe(argument: &Argument, ty: &Type, owned: &TokenStream) -> TokenStream {
    let Argument {
        name,
        description,
        keys,
    } = argument;
    let bound = |bound: &Expr| number(bound).map_or(quote!(&(#bound)), |digits| quote!(&#digits));
    let (min, max) = (keys.min.iter().map(bound), keys.max.iter().map(bound));
    let (description, pattern) = (description.iter(), keys.pattern.iter());
    let parameter = quote! {
        <#owned as __tool::Argument>::describe(__parameters, #name)
            #(.description(#description))* #(.min(#min))* #(.max(#max))* #(.pattern(#pattern))*
    };
    let Some(default) = &keys.default else {
        return parameter;
    };
    let ty = with_lifetime(ty, "_");
    let default = match literal(default) {
        Some(Lit::Str(text)) => {
            let at_text = Span::call_site().located_at(text.span());
            quote_spanned!(at_text=> __tool::TextDefault::from_text(#text))
        }
        _ => quote!(#default),
    };
    quote!(<#ty as __tool::DefaultValue>::set(#parameter, #default))
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
