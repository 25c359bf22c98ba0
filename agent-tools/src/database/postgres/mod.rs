//! PostgreSQL: a pool of connections, and one transaction for each call.

mod confine;
mod settings;
mod sql;
mod values;

use std::{error::Error as _, pin::pin, sync::Arc, time::Duration};

use futures_util::{TryStreamExt as _, future::try_join};
use tokio::task::AbortHandle;
use tokio_postgres::{CancelToken, Client, Error, RowStream, error::SqlState, types::Type};
use tokio_postgres_rustls::MakeRustlsConnect;

pub(super) use self::values::fit;
use self::{
    settings::Settings,
    sql::Query,
    values::{Format, Raw},
};
use super::{
    catalog::{Column, Table},
    engine::{Statement, Written},
    failure::{Failure, Kind},
    page::Page,
    pool::{Lease, Pool},
    state::Limits,
    value::Value,
};

const CONNECTIONS: usize = 8;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Postgres {
    settings: Settings,
    pool: Arc<Pool<Connection>>,
}

struct Connection {
    client: Client,
    driver: AbortHandle,
    /// Whether queries must go through [`confine`].
    confined: bool,
}

/// A connection in use. Unless it is released, its statement is cancelled and it is closed.
struct Session {
    connection: Connection,
    lease: Lease<Connection>,
    cancel: CancelOnDrop,
}

struct CancelOnDrop(Option<(CancelToken, MakeRustlsConnect, AbortHandle)>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        let Some((token, tls, driver)) = self.0.take() else {
            return;
        };
        driver.abort();
        // A busy server does not notice a closed socket.
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                let _ = tokio::time::timeout(CONNECT_TIMEOUT, token.cancel_query(tls)).await;
            });
        }
    }
}

impl Session {
    fn release(mut self) {
        self.cancel.0 = None;
        self.lease.give_back(self.connection);
    }

    /// Releases the connection if `cleanup` leaves it as good as new.
    async fn reset(self, cleanup: &str) {
        if self.connection.client.batch_execute(cleanup).await.is_ok() {
            self.release();
        }
    }
}

impl Postgres {
    pub async fn connect(url: &str) -> Result<Self, Failure> {
        let url = url.to_owned();
        // Certificates are read from files.
        let settings = tokio::task::spawn_blocking(move || Settings::parse(&url))
            .await
            .map_err(|error| Failure::other(error.to_string()))??;
        let engine = Self {
            settings,
            pool: Pool::new(CONNECTIONS),
        };
        engine.session().await?.release();
        Ok(engine)
    }

    async fn session(&self) -> Result<Session, Failure> {
        let lease = self.pool.lease().await;
        let idle = std::iter::from_fn(|| lease.take_idle()).find(|idle| !idle.client.is_closed());
        let connection = match idle {
            Some(connection) => connection,
            None => tokio::time::timeout(CONNECT_TIMEOUT, self.open())
                .await
                .map_err(|_| {
                    Failure::new(
                        Kind::Transient,
                        "cannot connect to PostgreSQL: no answer in time",
                    )
                })??,
        };
        let token = connection.client.cancel_token();
        let cancel = CancelOnDrop(Some((
            token,
            self.settings.tls.clone(),
            connection.driver.clone(),
        )));
        Ok(Session {
            connection,
            lease,
            cancel,
        })
    }

    async fn open(&self) -> Result<Connection, Failure> {
        let Settings { config, tls } = &self.settings;
        let (client, driver) = config
            .connect(tls.clone())
            .await
            .map_err(settings::explain)?;
        let driver = tokio::spawn(driver).abort_handle();
        let confined = confine::install(&client).await?;
        Ok(Connection {
            client,
            driver,
            confined,
        })
    }

    pub async fn tables(&self) -> Result<Vec<Table>, Failure> {
        const SQL: &str =
            "SELECT n.nspname, c.relname, pg_table_is_visible(c.oid), c.relkind <> 'm'
            FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
              AND n.nspname <> 'information_schema' AND NOT starts_with(n.nspname, 'pg_')
              AND has_schema_privilege(n.oid, 'USAGE')
              AND has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE')
            ORDER BY 3 DESC, c.relispartition, 1, 2";
        let session = self.session().await?;
        let rows = session.connection.client.query_typed(SQL, &[]).await?;
        session.release();
        let tables = rows.iter().map(|row| {
            let (schema, name) = (row.try_get(0)?, row.try_get(1)?);
            Ok(Table {
                schema,
                name,
                visible: row.try_get(2)?,
                writable: row.try_get(3)?,
            })
        });
        tables.collect()
    }

    pub async fn columns(&self, table: &Table) -> Result<Vec<Column>, Failure> {
        // A domain is described by the type under it, which decides how a value is read.
        const SQL: &str = "SELECT attname,
                lower(CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod)
                      ELSE format_type(atttypid, atttypmod) END),
                has_column_privilege(attrelid, attnum, 'SELECT')
            FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
            WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
        let session = self.session().await?;
        let client = &session.connection.client;
        let rows = client
            .query_typed(SQL, &[(&table.quoted(), Type::TEXT)])
            .await?;
        session.release();
        let columns = rows.iter().map(|row| {
            Ok(Column {
                name: row.try_get(0)?,
                declared: row.try_get(1)?,
                readable: row.try_get(2)?,
            })
        });
        columns.collect()
    }

    pub async fn read(&self, statement: Statement, limits: Limits) -> Result<Page, Failure> {
        let query = Query::parse(&statement.sql, statement.values.len())?;
        let session = self.session().await?;
        let mut prepared = false;
        let result = run_query(
            &session.connection,
            &query,
            &statement.values,
            limits,
            &mut prepared,
        )
        .await;
        // Advisory locks and prepared statements outlive a rollback.
        let deallocate = if prepared { confine::DEALLOCATE } else { "" };
        session
            .reset(&format!(
                "ROLLBACK; SELECT pg_advisory_unlock_all(); {deallocate}"
            ))
            .await;
        result.map_err(|failure| failure.within(limits))
    }

    pub async fn write(&self, change: Statement, limits: Limits) -> Result<Written, Failure> {
        let session = self.session().await?;
        let written = match run_change(&session.connection.client, &change, limits).await {
            Ok(written) => written,
            Err(failure) => {
                session.reset("ROLLBACK").await;
                return Err(failure.within(limits));
            }
        };
        match session.connection.client.batch_execute("COMMIT").await {
            Ok(()) => session.release(),
            Err(error) if connection_lost(&error) => return Err(Failure::outcome_unknown()),
            Err(error) => return Err(Failure::from(error).within(limits)),
        }
        Ok(written)
    }
}

/// Starts the transaction and has the server parse `sql`, which it does only for one statement.
async fn begin(
    client: &Client,
    mode: &str,
    sql: &str,
    types: &[Type],
    limits: Limits,
) -> Result<tokio_postgres::Statement, Error> {
    let begin = format!(
        "BEGIN {mode}; SET LOCAL statement_timeout = {}; SET LOCAL DateStyle = ISO; \
         SET LOCAL extra_float_digits = 3; SET LOCAL standard_conforming_strings = on",
        limits.timeout.as_millis()
    );
    Ok(try_join(
        client.batch_execute(&begin),
        client.prepare_typed(sql, types),
    )
    .await?
    .1)
}

async fn run_query(
    connection: &Connection,
    query: &Query,
    values: &[Value],
    limits: Limits,
    prepared: &mut bool,
) -> Result<Page, Failure> {
    let client = &connection.client;
    let types: Vec<_> = values.iter().map(values::literal_type).collect();
    let parsed = begin(client, "READ ONLY", &query.text, &types, limits).await?;
    if parsed.columns().is_empty() {
        return Err(Failure::not_a_read());
    }
    let sql = if query.is_report {
        query.text.clone()
    } else {
        // Only a SELECT can stand here. The server stops at the limit and cuts long values itself.
        let (names, outputs) = values::projection(parsed.columns(), limits);
        format!(
            "SELECT {outputs} FROM ({}\n) AS q({names}) LIMIT {}",
            query.text,
            limits.rows + 1
        )
    };
    let rows = if connection.confined {
        confine::run(client, &sql, query.is_report, &parsed, values, prepared).await
    } else {
        client
            .query_typed_raw(&sql, values.iter().zip(parsed.params().iter().cloned()))
            .await
    };
    match rows {
        // The statement parsed on its own, so it is one that a subquery cannot hold.
        Err(error) if is_misplaced(&error) => Err(Failure::not_a_read()),
        rows => Ok(fetch(rows?, &parsed, limits).await?.0),
    }
}

fn is_misplaced(error: &Error) -> bool {
    error.as_db_error().is_some_and(|error| {
        error.position().is_some()
            && matches!(
                *error.code(),
                SqlState::SYNTAX_ERROR | SqlState::FEATURE_NOT_SUPPORTED
            )
    })
}

async fn run_change(
    client: &Client,
    change: &Statement,
    limits: Limits,
) -> Result<Written, Failure> {
    let parsed = begin(client, "", &change.sql, &[], limits).await?;
    let values = change.values.iter().zip(parsed.params().iter().cloned());
    let returns_rows = !parsed.columns().is_empty();
    let sql = if returns_rows {
        let (names, outputs) = values::projection(parsed.columns(), limits);
        format!(
            "WITH q({names}) AS ({}) SELECT {outputs} FROM q",
            change.sql
        )
    } else {
        change.sql.clone()
    };
    let (page, changed) =
        fetch(client.query_typed_raw(&sql, values).await?, &parsed, limits).await?;
    let changed = changed.unwrap_or(u64::MAX);
    Failure::check_changed(changed, limits)?;
    Ok(Written {
        changed,
        returned: returns_rows.then_some(page),
    })
}

/// Fills a page, and gives the server's count of rows if they were all read.
async fn fetch(
    rows: RowStream,
    parsed: &tokio_postgres::Statement,
    limits: Limits,
) -> Result<(Page, Option<u64>), Error> {
    let mut page = Page::new(parsed.columns().iter().map(|column| column.name()), limits);
    let formats: Vec<_> = parsed
        .columns()
        .iter()
        .map(|column| Format::of(column.type_()))
        .collect();
    let mut rows = pin!(rows);
    while let Some(row) = rows.try_next().await? {
        let cells = formats.iter().enumerate();
        let cells =
            cells.map(|(index, format)| Ok(format.cell(row.try_get::<_, Option<Raw>>(index)?)));
        if !page.push(&cells.collect::<Result<Vec<_>, Error>>()?) {
            break;
        }
    }
    Ok((page, rows.rows_affected()))
}

fn connection_lost(error: &Error) -> bool {
    match error.as_db_error() {
        Some(error) => error.severity() == "FATAL" || *error.code() == SqlState::ADMIN_SHUTDOWN,
        None => {
            error.is_closed()
                || error
                    .source()
                    .is_some_and(|cause| cause.is::<std::io::Error>())
        }
    }
}

/// The driver's own message names only the kind of error.
fn describe(error: &Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(error), _) => {
            let parts = [Some(error.message()), error.detail(), error.hint()];
            let parts: Vec<_> = parts
                .into_iter()
                .flatten()
                .map(|part| part.trim_end_matches('.'))
                .collect();
            parts.join(". ")
        }
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let kind = match error.code() {
            Some(&SqlState::UNDEFINED_TABLE) => Kind::UnknownTable,
            Some(&SqlState::UNDEFINED_COLUMN) => Kind::UnknownColumn,
            Some(&SqlState::QUERY_CANCELED) => Kind::Interrupted,
            Some(&SqlState::T_R_SERIALIZATION_FAILURE | &SqlState::T_R_DEADLOCK_DETECTED) => {
                Kind::Transient
            }
            _ if connection_lost(&error) => Kind::Transient,
            _ => Kind::Other,
        };
        let failure = Self::new(kind, format!("PostgreSQL: {}", describe(&error)));
        if error.code() == Some(&SqlState::INDETERMINATE_DATATYPE) {
            return failure.advise("Give it a type, as in $1::text.");
        }
        failure
    }
}

impl Failure {
    /// Names the limit if the server interrupted the statement.
    fn within(self, limits: Limits) -> Self {
        if self.kind == Kind::Interrupted {
            Self::timed_out(limits)
        } else {
            self
        }
    }
}
