import psycopg
import pytest

from ledger.schema import WRITE_ONCE
from tests.support.book import as_lines
from tests.support.scripts import crash
from tests.support.site import Site

pytestmark = pytest.mark.stack


def test_the_services_role_does_all_its_work_and_cannot_touch_the_record(own_postgresql, tmp_path):
    def site_as(user):
        return Site(tmp_path, own_postgresql.url(user=user))

    assert "roundbook migrate" in site_as("postgres").run("audit", status=2).stderr
    assert set(site_as("postgres").json("roles")["passwords"]) == {"roundbook", "roundbook_owner"}
    assert site_as("postgres").json("roles")["passwords"] == {}
    site_as("roundbook_owner").run("migrate")

    service = site_as("roundbook")
    service.run(
        "record",
        "-",
        stdin=as_lines([*crash.certified(), crash.chain(), *crash.round(), crash.bet()]),
    )
    for command in (["rebuild"], ["token", "--role", "admin"], ["archive"], ["verify", "--deep"]):
        service.run(*command)
    assert "superuser" in service.run("roles", status=2).stderr

    attempts = [
        "DELETE FROM ledger_ledger",
        "DROP FUNCTION roundbook_refuse_change CASCADE",
        "SET session_replication_role = replica",
        "SET ROLE roundbook_owner",
        "DROP SCHEMA public CASCADE",
        "CREATE TABLE other ()",
        "CREATE TEMPORARY TABLE ledger_entry ()",
    ]
    for table in WRITE_ONCE:
        attempts += [
            f"UPDATE {table} SET ledger_id = 0",
            f"DELETE FROM {table}",
            f"TRUNCATE {table}",
            f"DROP TRIGGER write_once ON {table}",
            f"ALTER TABLE {table} DISABLE TRIGGER ALL",
            f"DROP TABLE {table}",
        ]
    with psycopg.connect(own_postgresql.url(user="roundbook"), autocommit=True) as connection:
        for attempt in attempts:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(attempt)
