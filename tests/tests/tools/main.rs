//! The tool layer, through its public API.

mod arguments;
mod calls;
mod costs;
mod keywords;
mod properties;
mod repairs;
mod requests;
mod returns;
mod schemas;
mod sets;
mod signatures;
mod strict;
mod support;
