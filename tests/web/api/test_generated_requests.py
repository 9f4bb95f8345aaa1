"""schemathesis, against a server of the test's own that has no worker and can ask no other host anything."""

import os
import socket
import subprocess
import sys

import pytest

from mendlink.store.records import ChannelKind
from mendlink.store.tables.cache import key_of
from mendlink.watch import sweeps
from mendlink.watch.notify import channels
from mendlink.web.app import ROUTERS
from tests.support.dashboard import NOT_FOUND, serving
from tests.support.databases import database_url  # noqa: F401

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "5")
DEAD = "https://dead.localhost/"


@pytest.fixture
def no_lookups(monkeypatch):
    """Adding a site or a channel looks its host up, and generated hosts must not be. Here none of them exists."""
    real = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return real(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


def test_no_generated_request_meets_a_server_error(database_url, no_lookups, web, write):  # noqa: F811
    with serving(database_url, offline=True) as dashboard:
        site = dashboard.add_site("docs", {"/": f'<a href="{DEAD}">x</a>'})
        dashboard.find({DEAD: NOT_FOUND}, days=2)
        hook = channels.add_channel(dashboard.service, site, ChannelKind.WEBHOOK, web.host(otherwise=204).url())
        # Pinned, so that requests get past the lookup; and so that the only channel ever tried is the one on loopback.
        pinned = {"name": "docs", "link": key_of(DEAD).hex(), "channel": hook.name, "token": "none"}
        pinned["number"] = sweeps.queue_sweep(dashboard.service, site).number
        write({"schemathesis.toml": "[parameters]\n" + "".join(f'"path.{k}" = {v!r}\n' for k, v in pinned.items())})
        # The first would take the site from under the others, and the second asks for whatever URL it is given.
        left_out = [
            "remove_site",
            *(route.name for each in ROUTERS for route in each.routes if "verdict" in route.path),
        ]
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{dashboard.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {dashboard.token()}"),
            *("--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"),
            *("--phases", "coverage,fuzzing", "--max-examples", EXAMPLES, "--seed", "1", "--no-color"),
            *(f"--exclude-operation-id={name}" for name in left_out),
        ]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=280)
        print(done.stdout)
        assert done.returncode == 0, done.stderr
        assert dashboard.app.state.statuses[200] > 100 and max(dashboard.app.state.statuses) < 500
