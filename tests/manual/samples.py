"""The projects and sites that the manual's examples run against."""

import gzip
import re
from pathlib import Path

from tests.support.programs import free_port
from tests.support.repository import commit, git
from tests.support.wayback import Wayback
from tests.support.web import Answer, page

_ADDRESS = re.compile(r"(?:https?|smtps?)://[\w.:@-]*\w")

WORDPRESS = "https://harbour.example.org"
HANDBOOK = {
    "README.md": "# Handbook\n\nRead the [manual](https://partner.example.org/manual).\n"
    "Then [install](docs/setup.md#instalation), or [ask](https://forum.example.org/t/1).\n",
    "docs/setup.md": "# Setup\n\n## Installation\n",
}
DOCS_SITE = {
    "mkdocs.yml": "site_name: Docs\nsite_url: https://docs.example.org/\n",
    "docs/index.md": "# Docs\n\nSee the [system requirements](guide/install.md#requirements).\n",
    "docs/guide/install.md": "# Install\n\n## System requirements\n",
    "docs/guide/use.md": "# Use\n\nFirst [install it](../install/).\n",
    ".gitignore": "site/\n",
    "site/index.html": '<h1>Docs</h1><p>See the <a href="guide/install/#requirements">system requirements</a>.',
    "site/guide/install/index.html": '<h1>Install</h1><h2 id="system-requirements">System requirements</h2>',
    "site/guide/use/index.html": '<h1>Use</h1><p>First <a href="../install/">install it</a>.',
}
# A plugin might make the page that this one links to, so only the build settles it.
DOCS_SITE_WITH_A_PLUGIN = DOCS_SITE | {
    "mkdocs.yml": DOCS_SITE["mkdocs.yml"] + "plugins: [gen-files]\n",
    "docs/guide/use.md": DOCS_SITE["docs/guide/use.md"] + "\nSee the [API](api.md).\n",
    "site/guide/use/index.html": DOCS_SITE["site/guide/use/index.html"] + '\n<p>See the <a href="api.md">API</a>.',
}
OLD_PROJECT = {
    "README.md": "# Project\n\nSee the [roadmap](docs/roadmap.md) and the [guide](docs/guide.md).\n",
    "docs/guide.md": "# Guide\n",
}
BLOG = {
    "_config.yml": "title: Sea notes\npermalink: /:year/:month/:day/:title/\n",
    "_posts/2008-05-02-tides.md": "---\ntitle: Tides\n---\nThe [tide tables](http://old.example.org/tides) are good.\n",
    "_posts/2009-03-10-knots.md": "---\ntitle: Knots\n---\nAfter [tides](/2008/05/01/tides/), knots.\n\n"
    "Start with the [bowline](http://old.example.org/knots/bowline).\n\n"
    "Buy rope at [the shop](http://old.example.org/shop).\n",
}
_LOG = '192.0.2.7 - - [10/Oct/2025:13:55:36 +0000] "GET /docs/instalation.html HTTP/1.1" 404 153\n'
SITE_FILES = {
    "sitemap.xml": "<urlset><url><loc>https://example.org/docs/installation/</loc></url></urlset>",
    "pages.jsonl": '{"path": "/docs/", "title": "Documentation"}\n'
    '{"path": "/docs/installation/", "title": "Installation", "text": "Install the client on Linux or Windows."}\n'
    '{"path": "/docs/server/logging/", "title": "Server logs"}\n'
    '{"path": "/docs/client/logging/", "title": "Client logs"}\n',
    "access.log": _LOG,
    "access.log.1.gz": gzip.compress(_LOG.encode()),
}
DJANGO = {"mysite/settings.py": "SECRET_KEY = 'sample'\n"}
URL_LIST = {"urls.txt": "https://example.org/\n"}

# By the name of a page. Any other page gets HANDBOOK.
PROJECTS = {
    "getting-started": {},
    "check-a-docs-site": DOCS_SITE_WITH_A_PLUGIN,
    "built-sites": DOCS_SITE,
    "generators": DOCS_SITE,
    "documents": DOCS_SITE | URL_LIST,
    "checking": HANDBOOK | URL_LIST,
    "adopt-in-an-old-project": OLD_PROJECT,
    "mend-an-old-blog": BLOG,
    "suggesting": SITE_FILES,
    "healing": DJANGO,
}


class Samples:
    """Starts a loopback server for each address that the manual uses."""

    def __init__(self, web, mail):
        self._real = {"smtp://mail.example.org": mail.url}
        archive = Wayback(web)
        self._real["https://web.archive.org"] = archive.host.origin

        def host(shown, routes, otherwise=404):
            # An address each, since mendlink tells sites apart by their host.
            address = f"127.0.0.{len(self._real) + 1}"
            self._real[shown] = web.host(routes, otherwise, address=address).origin

        host("https://partner.example.org", {"/": page("Partner")}, page("Page not found", "<p>Sorry.</p>"))
        host("https://forum.example.org", {}, Answer(403, "Just a moment...", {"cf-mitigated": "challenge"}))
        host("http://old.example.org", {"/": page("Old")})
        host("https://knots.example.org", {"/": page("Knots"), "/bowline": page("Bowline")})
        archive.add(self.on_loopback("http://old.example.org/tides"), "20080420")
        archive.add(self.on_loopback("http://old.example.org/tides"), "20150601")
        site = {
            "/": page("Home", '<p><a href="/docs/installation/">Install</a></p>\n<p><a href="/blog/">Blog</a></p>'),
            "/docs/installation/": page("Installation", '\n<a href="/docs/setup/">Set up</a>'),
            "/blog/": page("Blog", self.on_loopback('\n<a href="http://old.example.org/tides">Tide tables</a>\n')),
        }
        for name in ["", "blog.", "docs.", "intranet.", "staging.", "wiki."]:
            host(f"https://{name}example.org", site)
        host("http://127.0.0.1:3000", site)

        serve_port, proxy_port = free_port(), free_port()
        self._real["http://127.0.0.1:8080"] = f"http://127.0.0.1:{serve_port}"
        self._real["http://127.0.0.1:8081"] = f"http://127.0.0.1:{proxy_port}"
        settings = archive.settings | {"allow_networks": "127.0.0.0/8", "retries": 0}
        self.environment = {f"MENDLINK_{key.upper()}": str(value) for key, value in settings.items()}
        self.environment |= {"SERVE_PORT": str(serve_port), "PROXY_PORT": str(proxy_port)}

    def add_wordpress(self, blog):
        self._real[WORDPRESS] = blog.host.origin
        tides = self.on_loopback('The <a href="http://old.example.org/tides">tide tables</a> are good.\n')
        post = blog.add(tides, "Tides", post_date="2008-05-02 10:00:00")
        blog.add('Ask <a href="/our-crew/">our crew</a>.', "Knots")
        blog.add("", "Our crew", post_type="page", post_name="team")
        blog.comment(post, self.on_loopback("Buy rope at http://old.example.org/shop"))

    def on_loopback(self, text):
        return _ADDRESS.sub(lambda address: self._real[address[0]], text)

    def as_shown(self, text):
        shown = {real: address for address, real in self._real.items()}
        return _ADDRESS.sub(lambda address: shown.get(address[0], address[0]), text)

    def write_project(self, page_name):
        """Into the working folder, as a git repository whose `origin/main` is its first commit."""
        files = PROJECTS.get(page_name, HANDBOOK)
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else self.on_loopback(content).encode())
        if files:
            commit()
            git("update-ref", "refs/remotes/origin/main", "HEAD")
