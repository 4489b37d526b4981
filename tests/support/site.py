"""An installation of its own, driven through the real command in other processes."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg


class Site:
    def __init__(self, home, database_url=""):
        self.home = home
        self.environment = {**os.environ, "ROUNDBOOK_HOME": str(home), "DATABASE_URL": database_url}

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "config", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, **options)

    def run(self, *arguments, stdin=b"", status=0):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = self.start(*arguments, **pipes)
        out, err = process.communicate(stdin, timeout=240)
        assert b"Traceback" not in err, err.decode()
        assert status in (None, process.returncode), (out + err).decode()
        return subprocess.CompletedProcess(
            arguments, process.returncode, out.decode(), err.decode()
        )

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)


@contextmanager
def new_database(server_url):
    name = f"test_roundbook_{uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
