"""An installation of its own, driven through the real command in other processes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
import urllib3

from tests.support.services import free_port, is_listening, wait_for


class Site:
    def __init__(self, home, database_url="", module="config"):
        self.home, self._module = home, module
        self._daemons = []
        self.environment = {**os.environ, "ROUNDBOOK_HOME": str(home), "DATABASE_URL": database_url}

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", self._module, *map(str, arguments)]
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

    def token(self, role, ledger="main"):
        return self.run("token", "--role", role, "--ledger", ledger).stdout.strip()

    def daemon(self, *arguments):
        daemon = Daemon(self, arguments)
        self._daemons.append(daemon)
        return daemon

    def serve(self, port=None):
        port = port or free_port()
        wait_for(lambda: not is_listening(port), what="the port to be free")
        server = self.daemon("serve", "--port", port)
        server.port, server.url = port, f"http://127.0.0.1:{port}"
        wait_for(lambda: is_listening(port) or server.process.poll() is not None, what="the server")
        assert http("GET", f"{server.url}/healthz").status == 200, server.log()
        return server

    def close(self):
        for daemon in self._daemons:
            daemon.kill()


class Daemon:
    def __init__(self, site, arguments):
        site.home.mkdir(exist_ok=True)
        self._log = site.home / f"{arguments[0]}-{uuid4().hex[:6]}.log"
        with self._log.open("w") as log:
            self.process = site.start(
                *arguments, stdout=subprocess.DEVNULL, stderr=log, start_new_session=True
            )

    def log(self):
        return self._log.read_text()

    def kill(self):
        """SIGKILL, for it and all that it started."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(timeout=40)


def http(method, url, token=None, headers=None, **options):
    headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})}
    with urllib3.PoolManager(retries=False, timeout=60) as pool:
        return pool.request(method, url, headers=headers, **options)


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
