//! A fresh database with a small shop in it, and a second way in that bypasses the tools.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicU32, Ordering},
};

use agent_core::ToolSet;
use agent_tools::database::{self, Database};
use serde_json::json;
use tempfile::TempDir;
use tokio_postgres::{Client, NoTls};

const SHOP: &str = "
    CREATE TABLE stock (id INTEGER PRIMARY KEY, name TEXT NOT NULL, qty INTEGER DEFAULT 0,
                        closed DATE, updated_at TEXT);
    INSERT INTO stock VALUES (1, 'bolt', 10, NULL, 'monday'), (2, 'nut', 20, NULL, NULL),
                             (3, 'gear', 30, '2026-03-01', NULL);";

pub const ENDLESS: &str =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Sqlite,
    Postgres,
    PostgresSuperuser,
}

pub struct Fixture {
    pub engine: Engine,
    pub url: String,
    pub folder: TempDir,
    pub database: Database,
    pub tools: ToolSet,
    client: Option<Client>,
}

pub fn server_url() -> String {
    std::env::var("TEST_POSTGRES_URL").expect("TEST_POSTGRES_URL is set by tests/with-servers.sh")
}

pub async fn client(url: &str) -> Client {
    let (client, driver) = tokio_postgres::connect(url, NoTls).await.unwrap();
    tokio::spawn(driver);
    client
}

/// Creates a database and a role of one name, and returns a URL for it.
async fn create_postgres(superuser: bool) -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let name = format!(
        "t{}_{}",
        std::process::id(),
        NEXT.fetch_add(1, Ordering::Relaxed)
    );
    let server = server_url();
    let admin = client(&server).await;
    let powers = if superuser { "SUPERUSER" } else { "" };
    admin
        .batch_execute(&format!(
            "CREATE ROLE {name} LOGIN {powers} PASSWORD 'hunter2'"
        ))
        .await
        .unwrap();
    admin
        .batch_execute(&format!("CREATE DATABASE {name} OWNER {name}"))
        .await
        .unwrap();
    let address = server.split_once('@').unwrap().1.split_once('/').unwrap().0;
    format!("postgres://{name}:hunter2@{address}/{name}")
}

impl Fixture {
    pub async fn new(engine: Engine) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (url, client) = if engine == Engine::Sqlite {
            let path = folder.path().join("shop.db");
            std::fs::write(&path, "").unwrap();
            (format!("sqlite:{}", path.display()), None)
        } else {
            let url = create_postgres(engine == Engine::PostgresSuperuser).await;
            let client = client(&url).await;
            (url, Some(client))
        };
        let database = Database::connect(&url).await.unwrap();
        let tools = database::tools(database.clone());
        let fixture = Self {
            engine,
            url,
            folder,
            database,
            tools,
            client,
        };
        fixture.execute(SHOP).await;
        fixture
    }

    pub fn configure(&mut self, change: impl FnOnce(Database) -> Database) {
        self.tools = database::tools(change(self.database.clone()));
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("shop.db")
    }

    pub fn pick<T>(&self, sqlite: T, postgres: T) -> T {
        if self.engine == Engine::Sqlite {
            sqlite
        } else {
            postgres
        }
    }

    /// Runs SQL without the tools.
    pub async fn execute(&self, sql: &str) {
        match &self.client {
            Some(client) => client.batch_execute(sql).await.unwrap(),
            None => rusqlite::Connection::open(self.path())
                .unwrap()
                .execute_batch(sql)
                .unwrap(),
        }
    }

    /// Reads one number without the tools.
    pub async fn number(&self, sql: &str) -> i64 {
        match &self.client {
            Some(client) => client.query_one(sql, &[]).await.unwrap().get(0),
            None => {
                let connection = rusqlite::Connection::open(self.path()).unwrap();
                connection.query_row(sql, [], |row| row.get(0)).unwrap()
            }
        }
    }

    pub async fn assert_untouched(&self) {
        assert_eq!(
            self.number("SELECT count(*) * 1000 + sum(qty) FROM stock")
                .await,
            3060
        );
    }

    pub async fn ok(&self, tool: &str, arguments: impl ToString) -> String {
        let arguments = arguments.to_string();
        let result = self.tools.call(tool, &arguments).await;
        assert!(!result.is_error(), "{arguments}: {}", result.text());
        result.text().into_owned()
    }

    /// Asserts that the call fails with a message that holds `expected`.
    pub async fn fails(&self, tool: &str, arguments: impl ToString, expected: &str) {
        let arguments = arguments.to_string();
        let result = self.tools.call(tool, &arguments).await;
        let text = result.text();
        assert!(
            result.is_error() && text.contains(expected),
            "{arguments:.300}: {text}"
        );
    }

    pub async fn query(&self, sql: &str) -> String {
        self.ok("query_database", json!({ "sql": sql })).await
    }

    pub async fn query_fails(&self, sql: &str, expected: &str) {
        self.fails("query_database", json!({ "sql": sql }), expected)
            .await;
    }

    /// The rows of a query as the model reads them, digit for digit.
    pub async fn rows(&self, sql: &str) -> String {
        rows_of(&self.query(sql).await)
    }
}

pub fn rows_of(result: &str) -> String {
    #[derive(serde::Deserialize)]
    struct Page {
        rows: Box<serde_json::value::RawValue>,
    }
    serde_json::from_str::<Page>(result)
        .unwrap()
        .rows
        .get()
        .to_owned()
}
