from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import Any

import psycopg
from django.db import Error, connection, models


def fetch(query: str, params: Sequence[object]) -> list[tuple[Any, ...]]:
    connection.ensure_connection()
    # Django's own cursor would fetch an entry's bytes as hex.
    with connection.wrap_database_errors:
        binary: Any = psycopg.Cursor(connection.connection)
        binary.format = psycopg.pq.Format.BINARY
        wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
        with wrap(binary) as cursor:
            cursor.execute(query, params)  # type: ignore[arg-type]
            return cursor.fetchall()  # type: ignore[no-any-return]


def insert(
    table: str, fields: Sequence["models.Field[Any, Any]"], rows: Iterable[tuple[Any, ...]]
) -> None:
    columns = ", ".join(f'"{field.column}"' for field in fields)
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {table} ({columns}) FROM STDIN (FORMAT BINARY)") as copy,
    ):
        copy.set_types([str(field.db_type(connection)).split(" COLLATE")[0] for field in fields])
        for row in rows:
            copy.write_row(row)


def key_part(position: int, kind: type) -> str:
    return f"(wanted ->> {position})" + ("::bigint" if kind is int else "")


def for_each_key(columns: str, table: str, where: str) -> str:
    # OFFSET 0 pins the nested loop. Statistics lag behind a table that is filling fast, and
    # the planner would otherwise scan all of it for every batch.
    return (
        "SELECT found.* FROM jsonb_array_elements(%s::jsonb) AS wanted, "
        f"LATERAL (SELECT {columns} FROM {table} WHERE {where} OFFSET 0) AS found"
    )


@contextmanager
def lock(name: str, *, wait: bool) -> Iterator[bool]:
    number = int.from_bytes(sha256(name.encode()).digest()[:8], signed=True)
    function = "pg_advisory_lock(%s) IS NOT NULL" if wait else "pg_try_advisory_lock(%s)"
    [(held,)] = fetch(f"SELECT {function}", [number])
    try:
        yield held
    finally:
        if held:
            with suppress(Error):  # A lost connection has let go already.
                fetch("SELECT pg_advisory_unlock(%s)", [number])


def is_writable() -> bool:
    return fetch("SHOW transaction_read_only", []) == [("off",)]


def write_once(table: str, *unique_keys: Sequence[str]) -> list[str]:
    return [
        """
        CREATE OR REPLACE FUNCTION roundbook_refuse_change() RETURNS trigger AS $$
        BEGIN
            RAISE EXCEPTION '% is write-once: % is refused', TG_TABLE_NAME, TG_OP
                USING ERRCODE = 'integrity_constraint_violation';
        END $$ LANGUAGE plpgsql
        """,
        f"DROP TRIGGER IF EXISTS write_once ON {table}",
        f"CREATE TRIGGER write_once BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
        "FOR EACH STATEMENT EXECUTE FUNCTION roundbook_refuse_change()",
        # ALWAYS: also for a session that poses as a replica.
        f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER write_once",
    ]


def unguarded(tables: Iterable[str]) -> list[str]:
    query = (
        "SELECT tgrelid::regclass::text FROM pg_trigger "
        "WHERE tgname = 'write_once' AND tgenabled = 'A'"
    )
    guarded = {table for (table,) in fetch(query, [])}
    return [table for table in tables if table not in guarded]
