import httpx

from mendlink import WSGIMiddleware
from tests.support.healing import HOME, NEW
from tests.support.keywords import CASINO, TIDES
from tests.support.watching import eventually


def test_a_drifted_link_is_rewritten_only_while_a_person_says_so(site, web):
    host = web.host({"/a": TIDES})
    url, watch = host.url("/a"), site.watch
    site.site = watch.citing(url, name="cites", base_url=HOME + "/", drift=True)
    watch.sweep(site.site)
    host.routes["/a"] = CASINO
    watch.sweep(site.site, everything=True)
    body = f'<a href="{url}">Tides</a>'

    def app(_, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [body.encode()]

    site.replace(url, NEW)
    with httpx.Client(transport=httpx.WSGITransport(site.heal(WSGIMiddleware, app, site="cites"))) as client:
        eventually(lambda: f'href="{NEW}"' in client.get(HOME).text)
        assert "now shows another page" in client.get(HOME).text
        site.replace(url, None)
        eventually(lambda: client.get(HOME).text == body)
