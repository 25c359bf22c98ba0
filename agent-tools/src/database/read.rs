//! A query, and the help that a model gets when it names something that is not there.

use super::{
    Database, catalog,
    engine::Statement,
    failure::{Failure, Kind},
    value::Value,
};

const MAX_SQL_BYTES: usize = 1_000_000;
const MAX_TABLES_DESCRIBED: usize = 8;

pub(super) async fn query(
    database: &Database,
    sql: &str,
    values: Vec<Value>,
) -> Result<String, Failure> {
    if sql.len() > MAX_SQL_BYTES {
        return Err(Failure::other(format!(
            "`sql` is longer than {MAX_SQL_BYTES} bytes. Pass long values in `params`."
        )));
    }
    if sql.contains('\0') {
        return Err(Failure::other("`sql` holds a NUL character. Remove it."));
    }
    let query = Statement {
        sql: sql.to_owned(),
        values,
    };
    match database.engine.read(query, database.limits).await {
        Ok(page) => Ok(page.finish("row_count")),
        Err(failure)
            if matches!(failure.kind, Kind::UnknownTable | Kind::UnknownColumn)
                || asks_for_schema(sql) =>
        {
            Err(match real_names(database, sql, failure.kind).await {
                Ok(names) => failure.advise(&names),
                Err(_) => failure,
            })
        }
        Err(failure) => Err(failure),
    }
}

/// Whether this is how MySQL or a database's own shell is asked for tables and columns.
fn asks_for_schema(sql: &str) -> bool {
    let sql = sql.trim_start().to_ascii_lowercase();
    ["show ", "describe ", "desc ", ".", "\\"]
        .iter()
        .any(|start| sql.starts_with(start))
}

/// The columns of the tables that the query mentions, or failing that, the tables.
async fn real_names(database: &Database, sql: &str, unknown: Kind) -> Result<String, Failure> {
    let Database { engine, limits, .. } = database;
    let tables = engine.tables(*limits).await?;
    let mut lists = Vec::new();
    if unknown != Kind::UnknownTable {
        let sql = sql.to_lowercase();
        let mentioned: Vec<_> = tables
            .iter()
            .filter(|table| catalog::mentions(&sql, &table.name.to_lowercase()))
            .take(MAX_TABLES_DESCRIBED)
            .collect();
        for table in mentioned {
            lists.push(catalog::list_columns(
                table,
                &engine.columns(table, *limits).await?,
            ));
        }
    }
    if lists.is_empty() {
        lists.push(format!("Tables: {}.", catalog::list_tables(&tables)));
    }
    Ok(format!(
        "{} This is {}: names take double quotes, text takes single quotes, and {} has the whole schema.",
        lists.join(" "),
        engine.name(),
        engine.catalog_view()
    ))
}
