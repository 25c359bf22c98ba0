//! Takes a superuser's powers away from a query.
//!
//! A read-only transaction does not keep a superuser from the server's files, and a query can
//! undo `SET ROLE`. Inside a `SECURITY DEFINER` function the server refuses every change of role,
//! so queries run in a temporary one, owned by a role that can only read.

use tokio_postgres::{
    Client, Error, RowStream, Statement,
    types::{ToSql, Type},
};

use super::{describe, values::Format};
use crate::database::{catalog::quote, failure::Failure, value::Value};

pub(super) const DEALLOCATE: &str = "DEALLOCATE confined_query";

const POWERS: &str = "SELECT current_setting('is_superuser')::boolean, EXISTS (
    SELECT FROM pg_catalog.pg_roles WHERE rolsuper AND pg_has_role(session_user, oid, 'MEMBER'))";

// `EXECUTE` takes no bound values, so the server quotes the ones that are bound to this function.
const CREATE_FUNCTION: &str = "
    CREATE FUNCTION pg_temp.confined(statement text, arguments text[]) RETURNS SETOF record
    LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
        RETURN QUERY EXECUTE statement || coalesce((
            SELECT '(' || string_agg(quote_nullable(argument), ',' ORDER BY place) || ')'
            FROM unnest(arguments) WITH ORDINALITY AS given(argument, place)), '');
    END $$;";

// The new owner has another `$user` schema, and is subject to row security: with that off, a
// query fails where it would silently have missed rows.
const HAND_TO_READER: &str = "
    SELECT set_config('search_path', string_agg(quote_ident(name), ','), false)
    FROM unnest(current_schemas(false)) AS name;
    ALTER FUNCTION pg_temp.confined SET row_security = off;
    ALTER FUNCTION pg_temp.confined OWNER TO pg_read_all_data;";

/// Prepares a connection whose user is or can become a superuser, and says whether it is one.
pub(super) async fn install(client: &Client) -> Result<bool, Failure> {
    let powers = client.query_typed_one(POWERS, &[]).await?;
    let (is_superuser, can_become_one): (bool, bool) = (powers.try_get(0)?, powers.try_get(1)?);
    if !is_superuser && !can_become_one {
        return Ok(false);
    }
    let hand_over = if is_superuser { HAND_TO_READER } else { "" };
    let script = format!("BEGIN READ WRITE; {CREATE_FUNCTION} {hand_over} COMMIT");
    client.batch_execute(&script).await.map_err(|error| {
        Failure::other(format!(
            "cannot take a superuser's powers from queries: {}",
            describe(&error)
        ))
        .advise("That needs a primary server of version 14 or later. Connect as an ordinary role.")
    })?;
    Ok(true)
}

/// Plans and runs `sql` inside the function. Once `prepared` is set, [`DEALLOCATE`] is due.
pub(super) async fn run(
    client: &Client,
    sql: &str,
    is_report: bool,
    parsed: &Statement,
    values: &[Value],
    prepared: &mut bool,
) -> Result<RowStream, Error> {
    let (statement, arguments) = if is_report {
        (sql, Vec::new())
    } else {
        let types: Vec<_> = parsed.params().iter().map(type_name).collect();
        let types = if types.is_empty() {
            String::new()
        } else {
            format!("({})", types.join(","))
        };
        client
            .execute_typed(&format!("PREPARE confined_query{types} AS {sql}"), &[])
            .await?;
        *prepared = true;
        (
            "EXECUTE confined_query",
            values.iter().map(Value::as_text).collect(),
        )
    };
    let columns = parsed.columns().iter().enumerate().map(|(index, column)| {
        let sent = Format::of(column.type_()).sent_as();
        format!(
            "c{index} {}",
            type_name(if is_report { column.type_() } else { &sent })
        )
    });
    let columns = columns.collect::<Vec<_>>().join(",");
    let call = format!("SELECT * FROM pg_temp.confined($1, $2) AS ({columns})");
    let bound: [(&(dyn ToSql + Sync), Type); 2] =
        [(&statement, Type::TEXT), (&arguments, Type::TEXT_ARRAY)];
    client.query_typed_raw(&call, bound).await
}

fn type_name(of: &Type) -> String {
    format!("{}.{}", quote(of.schema()), quote(of.name()))
}
