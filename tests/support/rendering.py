"""Applications that a script draws, and checks that ask the system's Chromium about them."""

import json

import mendlink
from tests.support.programs import need
from tests.support.web import Answer, words

SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
VIEWS = {
    "/": f"<h1>Harbour</h1><p>{words('home')}</p>",
    "/tides": f"<h1>Tides</h1><h2 id=neap>Neap</h2><p>{words('tides')}</p>",
}


def script(source):
    return Answer(body=source, headers={"Content-Type": "text/javascript"})


def router(views=VIEWS, missing="<h1>Sivua ei ole</h1>", route="location.pathname"):
    return f"root.innerHTML = {json.dumps(views)}[{route}] ?? {json.dumps(missing)};"


def application(web, source=None, routes=None, shell=SHELL, **options):
    """A host that answers every path with one shell."""
    return web.host({"/app.js": script(source or router())} | (routes or {}), shell, **options)


def quick(**settings):
    need("chromium")
    return {"render": "doubts", "cache": False, "host_interval": 0, "retries": 0} | settings


def links_of(*urls, **settings):
    """Each URL's link in the report of a list of them."""
    with open("links.txt", "w") as file:
        file.write("\n".join(urls))
    by_url = {link.url: link for link in mendlink.check("links.txt", **quick(**settings)).links}
    return [by_url[url] for url in urls]


def reasons_of(host, *paths, **settings):
    return dict(zip(paths, (link.reason.value for link in links_of(*map(host.url, paths), **settings)), strict=True))
