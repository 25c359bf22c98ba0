//! Opens connections, and locks down those that run the model's SQL.

use std::path::Path;

use rusqlite::{
    Connection, OpenFlags,
    config::DbConfig,
    hooks::{AuthAction, AuthContext, Authorization},
    limits::Limit,
};

use super::Fault;
use crate::database::failure::Failure;

const MAX_VALUE_BYTES: i32 = 64 << 20;

/// Pragmas that only describe the schema, whatever their argument.
const SCHEMA_PRAGMAS: [&str; 7] = [
    "foreign_key_list",
    "index_info",
    "index_list",
    "index_xinfo",
    "table_info",
    "table_list",
    "table_xinfo",
];

/// Pragmas that only read when they have no argument. Full-text search asks for the first two.
const READABLE_PRAGMAS: [&str; 4] = ["data_version", "page_size", "page_count", "user_version"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

pub(super) fn open(path: &Path, access: Access) -> Result<Connection, Fault> {
    let mode = match access {
        Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
        Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
    };
    let mut connection = Connection::open_with_flags(path, mode | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
    super::math::register(&connection)?;
    if access == Access::Read {
        // The helper threads speed up large sorts.
        connection.execute_batch("PRAGMA query_only = ON; PRAGMA threads = 2")?;
        // Otherwise a misspelt "column" is silently read as a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        // ATTACH and VACUUM INTO create files even on a read-only connection.
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
        check_names(&connection)?;
        connection.authorizer(Some(allow_reads))?;
    }
    Ok(connection)
}

/// rusqlite panics on a name that is not UTF-8, such as one from the header of a Latin-1 CSV file.
fn check_names(connection: &Connection) -> Result<(), Fault> {
    const NAMES: &str = "SELECT ?1 || ': ' || name || ' ' || type FROM pragma_table_xinfo(?1)";
    let mut schema =
        connection.prepare("SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL")?;
    let mut entries = schema.query([])?;
    while let Some(entry) = entries.next()? {
        if entry.get_ref(1)?.as_str().is_ok() {
            continue;
        }
        // Such bytes do no harm in a comment or a default.
        let mut statement = connection.prepare(NAMES)?;
        let mut columns = statement.query([entry.get_ref(0)?])?;
        while let Some(column) = columns.next()? {
            let name = column.get_ref(0)?.as_bytes().unwrap_or_default();
            if str::from_utf8(name).is_err() {
                let name = String::from_utf8_lossy(name);
                let problem = format!("a table or column name is not UTF-8 ({name})");
                return Err(Failure::other(problem).advise("Rename it.").into());
            }
        }
    }
    Ok(())
}

fn allow_reads(context: AuthContext<'_>) -> Authorization {
    let allowed = match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => {
            !matches!(function_name, "load_extension" | "fts3_tokenizer")
        }
        AuthAction::Pragma {
            pragma_name,
            pragma_value,
        } => {
            let among = |names: &[&str]| {
                names
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(pragma_name))
            };
            among(&SCHEMA_PRAGMAS) || (pragma_value.is_none() && among(&READABLE_PRAGMAS))
        }
        // An R*Tree prepares writes to its own tables when it is opened. The other layers keep them from running.
        AuthAction::Insert { table_name }
        | AuthAction::Delete { table_name }
        | AuthAction::Update { table_name, .. } => ["_node", "_rowid", "_parent"]
            .iter()
            .any(|suffix| table_name.ends_with(suffix)),
        _ => false,
    };
    if allowed {
        Authorization::Allow
    } else {
        Authorization::Deny
    }
}
