"""No way to mend acts on a finding that is no proof, unless a second sign bears it out."""

import itertools

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from mendlink import ASGIMiddleware, Basis, Reason, Standing, WSGIMiddleware, api
from mendlink.heal.static_sites import StaticSites, public_name
from mendlink.judge.mending import why_withheld
from mendlink.judge.standing import History
from mendlink.model import Finding
from mendlink.repair.planner import Planner
from mendlink.settings.fix import FixSettings
from mendlink.watch.reports import site_report
from tests.support.healing import healed_site, look_up_all, settle
from tests.support.wayback import Wayback
from tests.support.web import page

FINDINGS = st.builds(
    Finding,
    st.sampled_from([reason for reason in Reason if reason.verdict != "skipped"]),
    rests_on=st.sampled_from([None, *Basis]),
    second_sign=st.sampled_from(["", "", "Something else shows it too."]),
)
SEVERAL = settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
CONTROL = Finding(Reason.NOT_FOUND)  # It is always mended, which shows that the others could have been.


def is_established(finding):
    return finding.basis is Basis.PROOF or (finding.basis is not None and bool(finding.second_sign))


@pytest.fixture
def cite(web):
    """Gives each finding a link that the archive has an old copy of, which is no second sign."""
    archive, numbers = Wayback(web), itertools.count()

    def cite(findings):
        links = {f"http://old.localhost/{next(numbers)}": finding for finding in [CONTROL, *findings]}
        for link in links:
            archive.add(link, "20080710")
            archive.add(link, "20990101")  # And a recent one, so that its silence is none either.
        return links

    cite.settings = archive.settings
    return cite


@given(FINDINGS, st.sampled_from(Standing))
def test_the_rule(finding, standing):
    assert why_withheld(finding, standing) or is_established(finding)
    assert why_withheld(finding, Standing.DEAD) is None or not is_established(finding)


@SEVERAL
@given(st.lists(FINDINGS, min_size=15, max_size=15), st.booleans())
def test_fix(cite, write, findings, archive):
    links = cite(findings)
    write({"a.md": "".join(f"[a]({link})\n" for link in links)})
    options = FixSettings(**cite.settings, archive=archive, unlink=True, cache=False)
    session = api.begin(["a.md"], options)
    session.read_files()
    planner = Planner(session.workspace, options)
    session.collector.findings |= links
    session.histories = dict.fromkeys(links, History(failures=9, broken=9))
    changed = {change.case.link.url for change in planner.plan(session.report()).changes}
    assert next(iter(links)) in changed
    assert all(is_established(links[link]) for link in changed)


@SEVERAL
@given(st.lists(FINDINGS, min_size=8, max_size=8), st.booleans())
def test_proposals_the_middleware_and_the_script(cite, tmp_path_factory, findings, archive):
    """The proxy is the ASGI middleware around an application that forwards."""
    links = cite(findings)
    body = page("Links", "".join(f'<a href="{link}">a</a>' for link in links)).encode()

    def wsgi(_, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [body]

    async def asgi(scope, receive, send):
        if scope["type"] == "http":
            await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/html")]})
            await send({"type": "http.response.body", "body": body})

    with healed_site(f"sqlite:///{tmp_path_factory.mktemp('db')}/db") as site:
        site.service.settings = replace(site.service.settings, **cite.settings, archive=archive)
        for link, finding in links.items():
            site.kill(link, finding=finding, look_up=False)
        look_up_all(site.service)
        name = public_name(site.service, "default", site.site)
        touched = {"script": set(StaticSites().remedies(site.service, name, "/", list(links), [])[0])}
        if archive:
            touched["proposals"] = {link.url for link in site_report(site.service, site.site).links if link.suggestions}
        for kind, app, serve in (WSGIMiddleware, wsgi, site.serve_wsgi), (ASGIMiddleware, asgi, site.serve_asgi):
            middleware = site.heal(kind, app, register_pages=False)
            settle(middleware)
            served = httpx.get(serve(middleware)).text
            touched[kind.__name__] = {link for link in links if f'<a href="{link}">' not in served}
    for way, mended in touched.items():
        assert next(iter(links)) in mended, way
        assert all(is_established(links[link]) for link in mended), way
