"""The exports of `mendlink redirects`, loaded by the servers that they are for."""

import os
from pathlib import Path

import pytest

from mendlink.heal.redirects.rules import set_redirect
from mendlink.hosting.writers import ExactRule, written
from tests.support.programs import free_port, need

LONG = "/" + "a-long-path/" * 30
RULES = {
    "/old.html": "/new/",
    "/About": "/about",
    "/ABOUT": "/team#us",
    "/folder": "/folder/",
    "/caf%C3%A9%20noir": "/th%C3%A9?a=1&b=2",
    "/a%22;b$c%5C(d)%7B*": "/pay$1;now",
    "/index.php?title=A+b/c": "/wiki/",
    LONG: "/short",
    "/?cat=3": "/news/",
    "/product.php?sku=5": "/five",
    "/product.php?sku=6": "/six",
    "/product.php?sku=6&f%5Bcolour%5D=red": "/red",
    "/page?42": "/answer",
}
LEFT_ALONE = ["/about", "/oldXhtml", "/old.html/more", "/index.php", "/index.php?title=A+b/cd", "/revoked"]
LEFT_ALONE += ["/", "/?cat=31", "/?subcat=3", "/product.php?sku=7", "/page?421", "/list", "/list?page=1"]


@pytest.fixture
def export(site, cli):
    for path, target in RULES.items():
        set_redirect(site.service, site.site, path, target, "editor")
    for path, target in ("/older", "/old.html"), ("/list", "/list?page=1"):
        set_redirect(site.service, site.site, path, target, "editor")
    set_redirect(site.service, site.site, "/" + "$" * 1500, "/too-long-for-a-server", "editor")
    assert (
        cli("redirects", "set", "docs", "/revoked", "/new/", "--db", site.db).stdout == "/revoked now leads to /new/.\n"
    )
    assert cli("redirects", "revoke", "docs", "/revoked", "--db", site.db).returncode == 0
    return lambda *arguments: cli("redirects", *arguments, "docs", "--db", site.db).stdout


def check(web):
    def destination(path):
        answer = web.get(path)
        return answer.headers["location"].removeprefix(str(web.base_url)) if answer.status_code == 301 else None

    assert {path: destination(path) for path in RULES} == RULES | {"/a%22;b$c%5C(d)%7B*": "/pay%241%3Bnow"}
    assert destination("/index.php?x=1&title=A%20b%2Fc") == "/wiki/"
    assert destination("/old.html?utm=1") == "/new/?utm=1"
    assert destination("/product.php?f[colour]=red&utm_source=a&sku=6") == "/red"
    assert destination("/older") == "/new/"
    assert set(map(destination, LEFT_ALONE)) == {None}


def test_nginx_loads_its_map(site, export, write):
    write({"map.conf": export("export", "--format", "nginx")})
    server = "if ($mendlink_redirect) { return 301 $mendlink_redirect; }"
    assert server in Path("map.conf").read_text()
    check(site.client(site.nginx(server, f"include {Path.cwd()}/map.conf;")))


def test_apache_loads_its_rules(site, export, write):
    apache, port = need("apache2"), free_port()
    modules = [
        f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so"
        for name in ("mpm_event", "authz_core", "rewrite")
    ]
    own = [f"Listen 127.0.0.1:{port}", "ServerName 127.0.0.1", "ErrorLog log", "PidFile pid", "DocumentRoot ."]
    user = ["User nobody", "Group nogroup"] if os.geteuid() == 0 else []
    write({"apache.conf": "\n".join([*modules, *own, *user, export("export", "--format", "apache")])})
    command = [apache, "-d", Path.cwd(), "-f", "apache.conf", "-DFOREGROUND"]
    check(site.client(site.run(command, port, start_new_session=True)))


def test_the_redirects_file_has_no_pattern_and_no_loop(export):
    lines = export("export", "--format", "netlify").splitlines()
    assert lines[:2] == ["/product.php sku=6 f%5Bcolour%5D=red /red 301", "/ cat=3 /news/ 301"]
    assert "/index.php title=A+b/c /wiki/ 301" in lines
    assert {"/old.html /new/ 301", "/a%22;b$c%5C(d)%7B%2A /pay%241%3Bnow 301"} <= set(lines)
    assert not [line for line in lines if line.startswith(("/folder", "/revoked", "/page", "/list"))]
    assert "revoked    /revoked -> /new/  (by command line)" in export("list")


def test_the_file_for_cloudflare_pages_has_only_what_that_takes(export):
    lines = export("export", "--format", "cloudflare").splitlines()
    rules = [line.split() for line in lines if not line.startswith("#")]
    assert {len(rule) for rule in rules} == {3} and max(map(len, lines)) <= 1000
    assert ["/folder", "/folder/", "301"] in rules and not [rule for rule in rules if rule[0] in ("/", "/product.php")]
    assert "# Left out, because the host cannot match a query: /?cat=3" in lines
    loops = [ExactRule("/a", [], "/a.html"), ExactRule("/b/", [], "/b/index.html#c")]
    lines = list(written([*loops, *(ExactRule(f"/page/{n}", [], "/") for n in range(2001))], "cloudflare"))
    assert [index for index, line in enumerate(lines) if line.startswith("#")] == [0, 1, 2002]


def test_the_command_warns_of_a_live_source_and_an_unknown_target(site, cli):
    site.publish()
    assert cli("redirects", "set", "docs", "/team", "/about/", "--db", site.db).stderr == ""
    warnings = cli("redirects", "set", "docs", "/about/", "/mistake", "--db", site.db).stderr
    assert "Warning: /about/ is a live page" in warnings and "Warning: /mistake is not known" in warnings
