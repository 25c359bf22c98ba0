//! Queries, inserts and updates on SQLite and PostgreSQL.
//!
//! ```no_run
//! use agent_tools::database::{self, Database};
//!
//! # async fn example() -> Result<(), database::ConnectError> {
//! let shop = Database::connect("sqlite:shop.db").await?.writable_tables(["orders"]);
//! let tools = database::tools(shop);
//! # Ok(())
//! # }
//! ```

mod catalog;
mod engine;
mod failure;
mod number;
mod page;
mod pool;
mod postgres;
mod read;
mod sqlite;
mod state;
mod value;
mod write;

use std::{collections::BTreeMap, sync::Arc};

use agent_core::{ToolError, ToolSet, tool, tool_set};

use crate::result_size::make_room;
pub use failure::ConnectError;
pub use state::Database;
pub use value::{Field, Parameter};

/// The three database tools, or [`query_database`] alone if no table may be written.
pub fn tools(database: impl Into<Arc<Database>>) -> ToolSet {
    let database: Arc<Database> = database.into();
    let bytes = database.limits.bytes;
    let tools = if database.writable.as_ref().is_some_and(Vec::is_empty) {
        tool_set![query_database(database)]
    } else {
        tool_set![
            query_database(database.clone()),
            insert_record(database.clone()),
            update_record(database),
        ]
    };
    make_room(tools, bytes)
}

// Each tool's own timeout lies beyond the longest that `Database::timeout` accepts.

/// Runs one read-only SQL statement and returns its columns and rows as JSON.
#[tool(
    description = "Run one read-only SQL query on the database (SQLite or PostgreSQL) and get its columns and rows as JSON. \
        Long results are cut, so filter and aggregate in SQL. \
        A query that names an unknown table or column is answered with the real names.",
    read_only,
    timeout = "660s"
)]
pub async fn query_database(
    #[state] database: &Database,
    /// One SELECT statement, with ? or $1, $2... where values go.
    sql: &str,
    /// The values of the placeholders, in order. A number given as a string needs CAST(? AS NUMERIC).
    params: Option<Vec<Parameter>>,
) -> Result<String, ToolError> {
    let values = params.into_iter().flatten().map(|parameter| parameter.0);
    Ok(read::query(database, sql, values.collect()).await?)
}

/// Inserts one row and returns it as it was stored.
#[tool(
    description = "Insert one row into a database table. Returns the row as stored, with generated ids and defaults.",
    exclusive,
    timeout = "660s"
)]
pub async fn insert_record(
    #[state] database: &Database,
    /// The table's name, without quotes.
    table: &str,
    /// Column names and their values. Give dates in ISO 8601, an exact decimal as a string, and bytes as {"base64": "..."}.
    data: BTreeMap<String, Field>,
) -> Result<String, ToolError> {
    Ok(write::insert(database, table, data).await?)
}

/// Updates the rows that match every condition and returns how many they were.
#[tool(
    description = "Change the rows of a database table that match every condition in `where`. \
        Returns the number of rows changed; an update that matches too many rows is undone.",
    exclusive,
    timeout = "660s"
)]
pub async fn update_record(
    #[state] database: &Database,
    /// The table's name, without quotes.
    table: &str,
    /// Column names and their new values (not SQL expressions). Give dates in ISO 8601, an exact decimal as a string, and bytes as {"base64": "..."}.
    updates: BTreeMap<String, Field>,
    /// Column names and the values they must equal, at least one, joined by AND. null matches NULL.
    r#where: BTreeMap<String, Field>,
) -> Result<String, ToolError> {
    Ok(write::update(database, table, updates, r#where).await?)
}
