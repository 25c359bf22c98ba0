//! Gathers independent mistakes, so that they are reported together.

use proc_macro2::TokenStream;
use quote::ToTokens;
use std::fmt::Display;

#[derive(Default)]
pub struct Errors {
    list: Vec<syn::Error>,
    in_signature: bool,
}

impl Errors {
    pub fn add(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.list.push(syn::Error::new_spanned(tokens, message));
    }

    /// A mistake after which code that calls the function would only draw more errors.
    pub fn add_in_signature(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.in_signature = true;
        self.add(tokens, message);
    }

    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.list.push(error)).ok()
    }

    /// If so, the types can still be checked in the same build.
    pub fn leave_the_signature_usable(&self) -> bool {
        !self.in_signature
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.list.iter().map(syn::Error::to_compile_error));
    }
}
