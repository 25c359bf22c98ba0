//! SQLite, on the blocking pool: several read-only connections and one that writes.

mod math;
mod open;
mod values;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use rusqlite::{Connection, Error, ErrorCode, InterruptHandle, TransactionBehavior};

pub(super) use self::values::fit;
use self::{open::Access, values::Display};
use super::{
    catalog::{Column, Table},
    engine::{Statement, Written},
    failure::{Failure, Kind},
    page::Page,
    pool::Pool,
    state::Limits,
    value::Value,
};

const READERS: usize = 8;
const LOCK_WAIT: Duration = Duration::from_secs(5);
const STEPS_BETWEEN_CLOCK_CHECKS: i32 = 10_000;
/// rusqlite recurses once for each statement in a text before it refuses the second.
const MAX_SEMICOLONS: usize = 500;

pub(super) struct Sqlite {
    path: PathBuf,
    readers: Arc<Pool<Connection>>,
    writer: Arc<Pool<Connection>>,
}

impl Sqlite {
    pub async fn open(path: &str) -> Result<Self, Failure> {
        let cannot_open = |cause: String| {
            Failure::other(format!("cannot open the SQLite database {path:?}: {cause}"))
                .advise("It must be an existing database file.")
        };
        // An absolute path is never taken for a `file:` URI or `:memory:`.
        let path = std::path::absolute(path).map_err(|error| cannot_open(error.to_string()))?;
        let engine = Self {
            path,
            readers: Pool::new(READERS),
            writer: Pool::new(1),
        };
        let limits = Limits::default();
        engine
            .tables(limits)
            .await
            .map_err(|failure| cannot_open(failure.message))?;
        Ok(engine)
    }

    pub async fn tables(&self, limits: Limits) -> Result<Vec<Table>, Failure> {
        const SQL: &str = r"SELECT name, type <> 'view' FROM pragma_table_list
            WHERE schema = 'main' AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
            ORDER BY name";
        self.run(Access::Read, limits, |connection, _| {
            let mut statement = connection.prepare(SQL)?;
            let tables = statement.query_map([], |row| {
                let (name, writable) = (row.get(0)?, row.get(1)?);
                Ok(Table {
                    schema: "main".to_owned(),
                    name,
                    visible: true,
                    writable,
                })
            })?;
            Ok(tables.collect::<Result<_, _>>()?)
        })
        .await
    }

    pub async fn columns(&self, table: &Table, limits: Limits) -> Result<Vec<Column>, Failure> {
        const SQL: &str = "SELECT name, lower(type) FROM pragma_table_xinfo(?) WHERE hidden <> 1";
        let table = table.name.clone();
        self.run(Access::Read, limits, |connection, _| {
            let mut statement = connection.prepare(SQL)?;
            let columns = statement.query_map([table], |row| {
                Ok(Column {
                    name: row.get(0)?,
                    declared: row.get(1)?,
                    readable: true,
                })
            })?;
            Ok(columns.collect::<Result<_, _>>()?)
        })
        .await
    }

    pub async fn read(&self, query: Statement, limits: Limits) -> Result<Page, Failure> {
        if query.sql.matches(';').count() > MAX_SEMICOLONS {
            return Err(Failure::not_one_statement().advise("Pass long text in `params`."));
        }
        self.run(Access::Read, limits, move |connection, _| {
            let mut statement = connection.prepare(&query.sql)?;
            if !statement.readonly() || statement.column_count() == 0 {
                return Err(Failure::not_a_read().into());
            }
            // With a limit, a sort keeps only the top rows. It parses unless there is one already.
            let sql = query.sql.trim_end().trim_end_matches(';');
            if statement.is_explain() == 0
                && let Ok(limited) =
                    connection.prepare(&format!("{sql}\nLIMIT {}", limits.rows + 1))
            {
                statement = limited;
            }
            bind(&mut statement, &query.values)?;
            fetch(&mut statement, limits)
        })
        .await
    }

    pub async fn write(&self, change: Statement, limits: Limits) -> Result<Written, Failure> {
        self.run(Access::Write, limits, move |connection, watch| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut statement = transaction.prepare(&change.sql)?;
            bind(&mut statement, &change.values)?;
            let page = fetch(&mut statement, limits)?;
            let returned = (statement.column_count() > 0).then_some(page);
            statement.finalize()?;
            let changed = transaction.changes();
            Failure::check_changed(changed, limits)?;
            if watch.state().abandoned {
                return Err(Failure::timed_out(limits).into());
            }
            transaction.commit()?;
            Ok(Written { changed, returned })
        })
        .await
    }

    /// Runs `work` on a pooled connection until it ends, its time is up or this future is dropped.
    async fn run<T: Send + 'static>(
        &self,
        access: Access,
        limits: Limits,
        work: impl FnOnce(&mut Connection, &Watch) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Failure> {
        let deadline = Instant::now() + limits.timeout;
        let pool = if access == Access::Read {
            &self.readers
        } else {
            &self.writer
        };
        let lease = pool.lease().await;
        let path = self.path.clone();
        let watch = Watch::default();
        let _interrupt = InterruptOnDrop(watch.clone());
        let task = tokio::task::spawn_blocking(move || {
            let mut connection = lease
                .take_idle()
                .map_or_else(|| open::open(&path, access), Ok)?;
            connection.busy_timeout(LOCK_WAIT.min(limits.timeout))?;
            let polled = watch.clone();
            let should_stop = move || Instant::now() >= deadline || polled.state().abandoned;
            connection.progress_handler(STEPS_BETWEEN_CLOCK_CHECKS, Some(should_stop))?;
            watch.state().running = Some(connection.get_interrupt_handle());
            let result = work(&mut connection, &watch);
            watch.state().running = None;
            connection.progress_handler(0, None::<fn() -> bool>)?;
            if connection.is_autocommit() {
                lease.give_back(connection);
            }
            result
        });
        match task.await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(Fault::Ours(failure))) => Err(failure),
            Ok(Err(Fault::Engine(error))) => Err(explain(error, access, limits)),
            Err(error) => Err(Failure::other(error.to_string())),
        }
    }
}

/// What the waiting future and the working thread know of each other.
#[derive(Clone, Default)]
struct Watch(Arc<Mutex<WatchState>>);

#[derive(Default)]
struct WatchState {
    abandoned: bool,
    running: Option<InterruptHandle>,
}

impl Watch {
    fn state(&self) -> MutexGuard<'_, WatchState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct InterruptOnDrop(Watch);

impl Drop for InterruptOnDrop {
    fn drop(&mut self) {
        let mut state = self.0.state();
        // The flag reaches a statement that has yet to start; the interrupt, one with slow steps.
        state.abandoned = true;
        if let Some(running) = &state.running {
            running.interrupt();
        }
    }
}

enum Fault {
    Ours(Failure),
    Engine(Error),
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::Ours(failure)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

fn bind(statement: &mut rusqlite::Statement<'_>, values: &[Value]) -> Result<(), Fault> {
    // To SQLite, `$2` is a name like any other, numbered by where it first appears.
    let positions: Vec<usize> = (1..=statement.parameter_count())
        .map(|index| {
            let number = statement
                .parameter_name(index)
                .and_then(|name| name.strip_prefix('$'));
            number
                .and_then(|number| number.parse().ok())
                .filter(|&n| n > 0)
                .unwrap_or(index)
        })
        .collect();
    let needed = positions.iter().copied().max().unwrap_or(0);
    if needed != values.len() {
        return Err(Failure::parameter_count(needed, values.len()).into());
    }
    for (index, position) in positions.into_iter().enumerate() {
        statement.raw_bind_parameter(index + 1, values::to_sql(&values[position - 1])?)?;
    }
    Ok(())
}

fn fetch(statement: &mut rusqlite::Statement<'_>, limits: Limits) -> Result<Page, Fault> {
    // SQLite prepares a statement again on its first step if the schema has changed meanwhile,
    // so the columns are known only after that step.
    let mut table = None;
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next()? {
        let (page, displays) = table.get_or_insert_with(|| describe(row.as_ref(), limits));
        let cells = displays.iter().enumerate();
        let cells = cells.map(|(index, display)| Ok(display.cell(row.get_ref(index)?)));
        if !page.push(&cells.collect::<Result<Vec<_>, Error>>()?) {
            break;
        }
    }
    drop(rows);
    Ok(table.unwrap_or_else(|| describe(statement, limits)).0)
}

fn describe(statement: &rusqlite::Statement<'_>, limits: Limits) -> (Page, Vec<Display>) {
    let columns: Vec<_> = statement.columns().collect();
    let page = Page::new(columns.iter().map(rusqlite::Column::name), limits);
    (
        page,
        columns
            .iter()
            .map(|column| Display::of(column.decl_type()))
            .collect(),
    )
}

fn explain(error: Error, access: Access, limits: Limits) -> Failure {
    let (code, message) = match error {
        Error::Empty | Error::MultipleStatement => return Failure::not_one_statement(),
        Error::SqlInputError { error, msg, .. } => (Some(error.code), msg),
        error => (error.sqlite_error_code(), error.to_string()),
    };
    match code {
        Some(ErrorCode::OperationInterrupted) => Failure::timed_out(limits),
        Some(ErrorCode::AuthorizationForStatementDenied) if access == Access::Read => {
            Failure::not_a_read()
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            Failure::new(Kind::Transient, message)
                .advise("Another program is writing to it, and nothing was changed. Try again.")
        }
        _ if message.starts_with("no such table") => Failure::new(Kind::UnknownTable, message),
        _ if message.starts_with("no such column") => Failure::new(Kind::UnknownColumn, message),
        _ => Failure::other(format!("SQLite: {message}")),
    }
}
