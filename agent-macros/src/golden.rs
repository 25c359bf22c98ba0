//! Shows a reviewer what a change to the macros does to the generated code.
//!
//! `GOLDEN=overwrite cargo test -p agent-macros` rewrites the file.

use quote::quote;
use std::{env, fs};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/golden/find_orders.rs");

#[test]
fn the_expansion_is_as_recorded() {
    let keys = quote!(description = "Look up a customer's orders.", read_only);
    let function = quote! {
        async fn find_orders(
            #[state] db: &Orders,
            #[context] user: &UserId,
            #[doc = " Only orders in this state."] status: Option<&str>,
            #[arg(default = 20, min = 1, max = 100)] limit: u32,
        ) -> anyhow::Result<Vec<Order>> {
            db.find(user, status, limit).await
        }
    };
    let tool = crate::expand::tool(keys, function);
    let set = crate::set::expand(quote!(agent_core; find_orders(db), ..more));
    let file = quote!(#tool fn tools(db: Orders, more: ToolSet) -> ToolSet #set);
    let expansion = prettyplease::unparse(&syn::parse2(file).unwrap());
    if env::var_os("GOLDEN").is_some_and(|mode| mode == "overwrite") {
        fs::write(FILE, &expansion).unwrap();
    }
    let recorded = fs::read_to_string(FILE).unwrap();
    assert!(
        recorded.lines().eq(expansion.lines()),
        "it is now:\n{expansion}"
    );
}
