"""An empty database of each kind. Import `database_url` (both) or `postgres_url` into a conftest.py."""

import atexit
import functools
import glob
import os
import secrets
import shutil
import subprocess
import tempfile

import pytest

from tests.support.programs import free_port, need


class Postgres:
    """A real server on loopback, with its data in a temporary folder."""

    def __init__(self):
        self._programs = os.path.dirname(os.path.realpath(need("initdb", *glob.glob("/usr/lib/postgresql/*/bin"))))
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._folder, self.port = tempfile.mkdtemp(prefix="mendlink-postgres-"), free_port()
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--auth=trust", "--username=mendlink", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", f"{self._folder}/log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def remove(self):
        self.crash()
        shutil.rmtree(self._folder)

    def url(self, name):
        return f"postgresql://mendlink@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [os.path.join(self._programs, program), "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


@functools.cache
def postgres():
    """The one server of this process."""
    server = Postgres()
    atexit.register(server.remove)
    return server


def _postgres_database():
    name = f"test_{secrets.token_hex(6)}"
    postgres().execute(f"CREATE DATABASE {name}")
    yield postgres().url(name)
    postgres().execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres_url():
    yield from _postgres_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path_factory):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path_factory.mktemp('database')}/mendlink.sqlite3"
    else:
        yield from _postgres_database()
