"""Installations to measure, each with its own database, and processes to measure them in."""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from importlib import import_module
from multiprocessing import get_context
from urllib.parse import urlsplit
from uuid import uuid4

import django
import psycopg
from psycopg.errors import DuplicateDatabase

from tests.support.services import Redis, postgresql
from tests.support.site import Site, new_database

# Commits are durable, as they are by default. The rest is what any server would be given.
POSTGRESQL_SETTINGS = ("shared_buffers=2GB", "max_wal_size=8GB")
SENDER = "token:0123abcd"


class Lab:
    """With no `server_url`, its installations are on SQLite."""

    def __init__(self, folder, server_url, redis_url):
        self.folder, self.server_url, self._redis_url = folder, server_url, redis_url

    @contextmanager
    def installation(self, name=None):
        """One with a name is left as it is, for a later run in the same folder to go on with."""
        with ExitStack() as stack:
            url = self.server_url and (
                self._database(name) if name else stack.enter_context(new_database(self.server_url))
            )
            site = Installation(self.folder / (name or uuid4().hex), url)
            stack.callback(site.close)
            # With a broker named, the server leaves the audit to workers.
            site.environment |= {
                "REDIS_URL": self._redis_url,
                "ROUNDBOOK_REQUESTS_PER_SECOND": "1000000",
            }
            site.run("migrate")
            yield site

    def _database(self, name):
        with (
            psycopg.connect(self.server_url, autocommit=True) as admin,
            suppress(DuplicateDatabase),
        ):
            admin.execute(f"CREATE DATABASE {name}")
        return urlsplit(self.server_url)._replace(path=f"/{name}").geturl()


class Installation(Site):
    def process(self):
        """A new process with this installation's settings, to `submit` functions to."""
        pool = ProcessPoolExecutor(1, get_context("spawn"), _set_up, (self.environment,))
        pool.submit(int).result()
        return pool

    @cached_property
    def _own(self):
        return self.process()

    def call(self, function, *arguments):
        return self._own.submit(function, *arguments).result()

    def close(self):
        super().close()
        self._own.shutdown()


@contextmanager
def open_lab(folder, *, on_sqlite):
    with ExitStack() as stack:
        url = "" if on_sqlite else os.environ.get("DATABASE_URL")
        if url is None:
            url = stack.enter_context(postgresql(*POSTGRESQL_SETTINGS)).url()
        redis = Redis()
        redis.start()
        stack.callback(redis.kill)
        yield Lab(folder, url, redis.url)


def seconds(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def batches(items, size=1000):
    return [items[start : start + size] for start in range(0, len(items), size)]


def print_table(headings, rows):
    print()
    for row in (headings, ["---", *["--:"] * (len(headings) - 1)], *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def _set_up(environment):
    os.environ.update(environment)
    django.setup()
    import_module("tests.benchmarks.contenders")  # So that no import is timed.
