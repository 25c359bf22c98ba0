//! The database tools. Each shared test runs on SQLite, and on PostgreSQL as an ordinary role and
//! as a superuser, whose queries take another path.
#![cfg(feature = "database")]

/// Declares a test for each engine from each `async fn(Fixture)`.
macro_rules! on_every_engine {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::fixture::{Engine, Fixture};

            #[tokio::test]
            async fn sqlite() {
                super::$test(Fixture::new(Engine::Sqlite).await).await;
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
            async fn postgres() {
                super::$test(Fixture::new(Engine::Postgres).await).await;
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL: run under tests/with-servers.sh"]
            async fn postgres_superuser() {
                super::$test(Fixture::new(Engine::PostgresSuperuser).await).await;
            }
        }
    )*};
}

mod fixture;
mod limits;
mod postgres;
mod queries;
mod sqlite;
mod values;
mod writes;
