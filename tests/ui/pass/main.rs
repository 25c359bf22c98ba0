//! Uses of the macros that lie close to a mistake in `fail`, and must compile.

mod entries;
mod keys;
mod parameters;
mod returns;
mod visibility;

fn main() -> Result<(), agent_core::ToolSetError> {
    entries::tools().check()?;
    keys::tools().check()?;
    parameters::tools().check()?;
    returns::tools().check()?;
    visibility::tools().check()
}

#[test]
fn every_definition_is_valid() {
    assert_eq!(main(), Ok(()));
}
