import html
import re
import subprocess

from tests.support.programs import need


def test_the_page_has_every_operation_with_its_fields(dashboard):
    client = dashboard.anonymous()
    assert '<a href="/api">API</a>' in client.get("/sign-in").text
    page, paths = client.get("/api").text, client.get("/openapi.json").json()["paths"]
    assert all(f"<code>{method.upper()} {path}</code>" in page for path in paths for method in paths[path])
    assert "<code>documents[].id</code> <small>required</small>" in page
    assert not re.search(r'(src|href)="(\w+:)?//', page)


def test_the_examples_work_as_they_are_on_this_server(dashboard):
    dashboard.add_site("handbook", {"/": "Home", "/new": "New"})
    assert "handbook" not in dashboard.anonymous().get("/api").text
    dashboard.api().put("/api/v1/sites/handbook/outbound", json={"outbound": False})
    page = dashboard.signed_in("viewer").get("/api").text
    examples = dict(re.findall(r'<details class="operation" id="(\w+)">.*?<pre>(.*?)</pre>', page, re.S))
    del examples["set_outbound"]  # It stays off, so that no example asks another host.
    script = "\n".join(f"{html.unescape(each)} -so /dev/null -w '%{{http_code}} '" for each in examples.values())
    environment = {"TOKEN": dashboard.token(), "PATH": need("curl").rpartition("/")[0]}
    done = subprocess.run([need("sh"), "-c", script], env=environment, capture_output=True, text=True, check=True)
    statuses = dict(zip(examples, done.stdout.split(), strict=True))
    whole = {name for name, each in examples.items() if not re.search(r"[/;=][A-Z]{4,}\b", each)}
    assert len(whole) > 30 and {name: statuses[name] for name in whole if statuses[name] >= "300"} == {}
    assert statuses["remove_site"] == "404"
