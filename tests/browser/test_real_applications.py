"""Real builds of React Router, Vue Router and Docsify, crawled in Chromium. `.ci/run` installs their packages."""

import os
import subprocess
from pathlib import Path

import pytest

import mendlink
from tests.support.programs import missing
from tests.support.rendering import quick, script
from tests.support.web import Answer, words


@pytest.fixture
def modules():
    return Path(os.environ.get("TEST_NODE_MODULES") or missing("needs the packages that .ci/run installs with npm"))


def built(modules, entry):
    """The routes of a host that serves the bundle, and its shell."""
    options = ["--bundle", "--minify", "--splitting", "--format=esm", "--jsx=automatic", "--outdir=assets"]
    command = [modules / ".bin/esbuild", Path(__file__).parent / "applications" / entry, *options, "--log-level=error"]
    subprocess.run(command, env=os.environ | {"NODE_PATH": str(modules)}, check=True)
    shell = f'<div id="root"></div><script type="module" src="/assets/{Path(entry).stem}.js"></script>'
    return {f"/assets/{file.name}": script(file.read_bytes()) for file in Path("assets").iterdir()}, shell


def crawl(host, path="/", pages=2):
    report = mendlink.check(host.url(path), **quick(render="all"))
    assert (report.problems, report.documents) == ((), pages)
    return {link.url.removeprefix(host.origin): link.reason.value for link in report.links if link.verdict != "ok"}


def test_react_router(web, modules):
    host = web.host(*built(modules, "react.jsx"))
    assert crawl(host) == {"/tides#spring": "missing-anchor", "/winds": "soft-404", "/tables.pdf": "soft-404"}


def test_vue_router_with_hash_routes(web, modules):
    routes, shell = built(modules, "vue.js")
    assert crawl(web.host(routes | {"/": shell})) == {"/#/tides#spring": "missing-anchor", "/#/winds": "soft-404"}


def test_docsify(web, modules):
    pages = {
        "README": f"# Harbour\n\n{words(1)}\n\n[a](guide/tides.md#neap-tides) [b](guide/tides.md#spring) [c](winds.md)",
        "guide/tides": f"# Tides\n\n## Neap tides\n\n{words(2)}\n\n[d](/) [e](guide/gone.md)",
    }
    routes = {
        f"/docs/{name}.md": Answer(body=text, headers={"Content-Type": "text/markdown"}) for name, text in pages.items()
    }
    routes["/docs/docsify.js"] = script((modules / "docsify/lib/docsify.min.js").read_bytes())
    routes["/docs/"] = (
        '<div id="app"></div><script>$docsify = {name: "Harbour"}</script><script src="docsify.js"></script>'
    )
    assert crawl(web.host(routes), "/docs/") == {
        "/docs/#/guide/tides?id=spring": "missing-anchor",
        "/docs/#/winds": "soft-404",
        "/docs/#/guide/gone": "soft-404",
    }
