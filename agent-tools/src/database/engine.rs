//! The few operations that differ between SQLite and PostgreSQL.

use std::{sync::Arc, time::Duration};

use super::{
    catalog::{Column, Table},
    failure::{ConnectError, Failure},
    page::Page,
    postgres::{self, Postgres},
    sqlite::{self, Sqlite},
    state::Limits,
    value::Value,
};

/// How long an engine gets to report its own timeout before it is abandoned and cancelled.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) enum Engine {
    Sqlite(Arc<Sqlite>),
    Postgres(Arc<Postgres>),
}

/// SQL with the values of its placeholders.
pub(super) struct Statement {
    pub sql: String,
    pub values: Vec<Value>,
}

/// What a committed write did.
pub(super) struct Written {
    pub changed: u64,
    pub returned: Option<Page>,
}

/// Whether a value is to be stored in a column or compared with it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Store,
    Compare,
}

impl Engine {
    pub async fn connect(url: &str) -> Result<Self, ConnectError> {
        let engine = match url.split_once(':') {
            Some(("sqlite", path)) => Sqlite::open(path.strip_prefix("//").unwrap_or(path))
                .await
                .map(|engine| Self::Sqlite(Arc::new(engine))),
            Some(("postgres" | "postgresql", rest)) if rest.starts_with("//") => {
                Postgres::connect(url)
                    .await
                    .map(|engine| Self::Postgres(Arc::new(engine)))
            }
            _ => Err(Failure::other(
                "a database URL is sqlite:PATH or postgres://USER:PASSWORD@HOST/NAME",
            )),
        };
        engine.map_err(|failure| ConnectError(failure.message))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "SQLite",
            Self::Postgres(_) => "PostgreSQL",
        }
    }

    /// The view that a query can list tables from.
    pub fn catalog_view(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "sqlite_schema",
            Self::Postgres(_) => "information_schema.columns",
        }
    }

    /// The user's tables and views, without the engine's own.
    pub async fn tables(&self, limits: Limits) -> Result<Vec<Table>, Failure> {
        in_time(limits, async {
            match self {
                Self::Sqlite(engine) => engine.tables(limits).await,
                Self::Postgres(engine) => engine.tables().await,
            }
        })
        .await
    }

    pub async fn columns(&self, table: &Table, limits: Limits) -> Result<Vec<Column>, Failure> {
        in_time(limits, async {
            match self {
                Self::Sqlite(engine) => engine.columns(table, limits).await,
                Self::Postgres(engine) => engine.columns(table).await,
            }
        })
        .await
    }

    /// Gives a value the form that its column needs, or says how the engine would alter it.
    pub fn fit(&self, value: Value, column: &Column, purpose: Purpose) -> Result<Value, String> {
        match self {
            Self::Sqlite(_) => sqlite::fit(value, column, purpose),
            Self::Postgres(_) => postgres::fit(value, column, purpose),
        }
    }

    /// Runs untrusted SQL so that it can change nothing.
    pub async fn read(&self, query: Statement, limits: Limits) -> Result<Page, Failure> {
        in_time(limits, async {
            match self {
                Self::Sqlite(engine) => engine.read(query, limits).await,
                Self::Postgres(engine) => engine.read(query, limits).await,
            }
        })
        .await
    }

    /// Runs our own SQL in a transaction, and commits unless it changed too many rows.
    pub async fn write(&self, change: Statement, limits: Limits) -> Result<Written, Failure> {
        let write = async {
            match self {
                Self::Sqlite(engine) => engine.write(change, limits).await,
                Self::Postgres(engine) => engine.write(change, limits).await,
            }
        };
        tokio::time::timeout(limits.timeout + GRACE, write)
            .await
            .unwrap_or_else(|_| Err(Failure::outcome_unknown()))
    }
}

async fn in_time<T>(
    limits: Limits,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    tokio::time::timeout(limits.timeout + GRACE, work)
        .await
        .unwrap_or_else(|_| Err(Failure::timed_out(limits)))
}
