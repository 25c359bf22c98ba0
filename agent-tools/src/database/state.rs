//! The database that the tools are bound to, and its limits.

use std::{fmt, time::Duration};

use super::{ConnectError, engine::Engine};

/// A pool of connections to one database, and what the tools may do in it.
///
/// Clones share the pool and have limits of their own.
#[derive(Clone)]
pub struct Database {
    pub(super) engine: Engine,
    pub(super) limits: Limits,
    /// `None` stands for every table.
    pub(super) writable: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub rows: usize,
    pub bytes: usize,
    pub changed_rows: u64,
    pub timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            rows: 200,
            bytes: 50_000,
            changed_rows: 100,
            timeout: Duration::from_secs(30),
        }
    }
}

impl Database {
    /// Opens `sqlite:PATH`, which must exist, or `postgres://USER:PASSWORD@HOST/NAME`.
    ///
    /// A PostgreSQL server on another machine must offer TLS with a valid certificate, unless the
    /// URL says `sslmode=disable`. `sslrootcert=FILE` names a private authority.
    pub async fn connect(url: &str) -> Result<Self, ConnectError> {
        Ok(Self {
            engine: Engine::connect(url).await?,
            limits: Limits::default(),
            writable: None,
        })
    }

    /// Sets the most rows that a query returns: 200 by default, and at least 1.
    #[must_use]
    pub fn max_rows(mut self, rows: usize) -> Self {
        self.limits.rows = rows.clamp(1, i32::MAX as usize);
        self
    }

    /// Sets the most bytes of JSON that a query returns: 50,000 by default, and at least 1,000.
    #[must_use]
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.limits.bytes = bytes.clamp(1_000, 1 << 30);
        self
    }

    /// Sets the most rows that one update may change, 100 by default. A wider one is rolled back.
    #[must_use]
    pub fn max_changed_rows(mut self, rows: u64) -> Self {
        self.limits.changed_rows = rows;
        self
    }

    /// Sets how long a statement may run: 30 seconds by default, and at most 10 minutes.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout.clamp(Duration::from_millis(1), Duration::from_secs(600));
        self
    }

    /// Limits inserts and updates to these tables, each given as `name` or `schema.name`.
    #[must_use]
    pub fn writable_tables(mut self, tables: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.writable = Some(tables.into_iter().map(Into::into).collect());
        self
    }

    /// Allows no inserts or updates.
    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.writable = Some(Vec::new());
        self
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Database")
            .field("engine", &self.engine.name())
            .field("limits", &self.limits)
            .field("writable", &self.writable)
            .finish()
    }
}
