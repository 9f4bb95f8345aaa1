from mendlink.store.queries.screenshots import screenshot_of
from tests.support.programs import need
from tests.support.watching import DAY
from tests.support.web import Answer, page


def test_a_browser_sees_a_link_once_before_it_is_dead_and_its_screenshot_lasts_while_it_fails(watch, web):
    need("chromium")
    is_browser = lambda request: request.headers["user-agent"].startswith("Mozilla")  # noqa: E731
    missing = Answer(404, page("Not found"))
    host = web.host({"/a": lambda request: page("A") if is_browser(request) else missing}, missing)
    works, gone = host.url("/a"), host.url("/gone")
    site, plain = watch.citing(works, gone, render="doubts"), watch.citing(works, name="plain")
    for _ in range(2):
        watch.sweep(site), watch.sweep(plain)
        watch.later(DAY)
    assert (watch.states(site), watch.states(plain)) == ({works: "healthy", gone: "dead"}, {works: "dead"})
    assert sum(request.path == "/gone" and is_browser(request) for request in host.seen) == 1
    link = watch.links(site)[gone]
    assert link.finding.rendered and not link.finding.screenshot
    assert watch.read(screenshot_of, link).startswith(b"\xff\xd8")
    assert watch.read(screenshot_of, watch.links(site)[works]) is None

    host.routes["/gone"] = page("Back")
    watch.sweep(site, everything=True)
    assert watch.read(screenshot_of, link) is None
