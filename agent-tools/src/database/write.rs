//! Inserts and updates: names from the catalog, values bound, the same SQL on both engines.

use std::collections::BTreeMap;

use super::{
    Database, Field,
    catalog::{self, Column, Table, quote},
    engine::{Purpose, Statement, Written},
    failure::Failure,
    state::Limits,
    value::Value,
};

/// The model wrote the long values of an inserted row itself, and need not read them again.
const MAX_ECHO_BYTES: usize = 4_000;

type Fields = BTreeMap<String, Field>;

pub(super) async fn insert(
    database: &Database,
    table: &str,
    data: Fields,
) -> Result<String, Failure> {
    let target = Target::find(database, table).await?;
    let (names, values): (Vec<_>, Vec<_>) = target
        .match_columns("data", data, Purpose::Store)?
        .into_iter()
        .unzip();
    let placeholders: Vec<_> = (1..=values.len())
        .map(|position| format!("${position}"))
        .collect();
    let mut sql = format!(
        "INSERT INTO {} ({}) VALUES ({})",
        target.table.quoted(),
        names.join(", "),
        placeholders.join(", ")
    );
    let readable = target.columns.iter().filter(|column| column.readable);
    let returned: Vec<_> = readable.map(|column| quote(&column.name)).collect();
    if !returned.is_empty() {
        sql = format!("{sql} RETURNING {}", returned.join(", "));
    }
    let bytes = database.limits.bytes.min(MAX_ECHO_BYTES);
    let limits = Limits {
        bytes,
        changed_rows: 1,
        ..database.limits
    };
    let written = database
        .engine
        .write(Statement { sql, values }, limits)
        .await?;
    Ok(report("rows_inserted", written))
}

pub(super) async fn update(
    database: &Database,
    table: &str,
    updates: Fields,
    conditions: Fields,
) -> Result<String, Failure> {
    let target = Target::find(database, table).await?;
    let mut values = Vec::new();
    let mut equals = |name: String, value: Value| {
        values.push(value);
        format!("{name} = ${}", values.len())
    };
    let assignments: Vec<_> = target
        .match_columns("updates", updates, Purpose::Store)?
        .into_iter()
        .map(|(name, value)| equals(name, value))
        .collect();
    let conditions: Vec<_> = target
        .match_columns("where", conditions, Purpose::Compare)?
        .into_iter()
        .map(|(name, value)| match value {
            Value::Null => format!("{name} IS NULL"),
            value => equals(name, value),
        })
        .collect();
    let sql = format!(
        "UPDATE {} SET {} WHERE {}",
        target.table.quoted(),
        assignments.join(", "),
        conditions.join(" AND ")
    );
    let written = database
        .engine
        .write(Statement { sql, values }, database.limits)
        .await?;
    Ok(report("rows_changed", written))
}

fn report(count: &str, written: Written) -> String {
    match written.returned {
        Some(page) => page.finish(count),
        None => format!(r#"{{"{count}":{}}}"#, written.changed),
    }
}

/// A table that exists and may be written.
struct Target<'a> {
    database: &'a Database,
    table: Table,
    columns: Vec<Column>,
}

impl<'a> Target<'a> {
    async fn find(database: &'a Database, name: &str) -> Result<Self, Failure> {
        let tables = database.engine.tables(database.limits).await?;
        let mut allowed: Vec<&Table> = match &database.writable {
            Some(names) => names
                .iter()
                .filter_map(|name| catalog::find_table(&tables, name))
                .collect(),
            None => tables.iter().collect(),
        };
        allowed.retain(|table| table.writable);
        let problem = match catalog::find_table(&tables, name) {
            Some(table) if allowed.contains(&table) => {
                let columns = database.engine.columns(table, database.limits).await?;
                return Ok(Self {
                    database,
                    table: table.clone(),
                    columns,
                });
            }
            Some(table) => format!("{} is read-only", table.label()),
            None => format!("There is no table {name:?}"),
        };
        let advice = format!("Writable tables: {}.", catalog::list_tables(allowed));
        Err(Failure::other(problem).advise(&advice))
    }

    /// Pairs each value with the quoted, real name of its column.
    fn match_columns(
        &self,
        parameter: &str,
        fields: Fields,
        purpose: Purpose,
    ) -> Result<Vec<(String, Value)>, Failure> {
        let refuse = |problem: String| {
            Failure::other(problem).advise(&catalog::list_columns(&self.table, &self.columns))
        };
        if fields.is_empty() {
            return Err(refuse(format!(
                "`{parameter}` is empty, and must name at least one column"
            )));
        }
        let mut matched = BTreeMap::new();
        for (name, Field(value)) in fields {
            let column = catalog::find_column(&self.columns, &name)
                .ok_or_else(|| refuse(format!("`{parameter}` names an unknown column {name:?}")))?;
            let value = self.database.engine.fit(value, column, purpose).map_err(|problem| {
                Failure::other(format!(
                    "Nothing was changed. In `{parameter}`, {name:?} has the type {:?}: {problem}.",
                    column.declared
                ))
            })?;
            if matched.insert(quote(&column.name), value).is_some() {
                return Err(refuse(format!(
                    "`{parameter}` names {:?} twice",
                    column.name
                )));
            }
        }
        Ok(matched.into_iter().collect())
    }
}
