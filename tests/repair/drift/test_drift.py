from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mendlink
from mendlink.extract.main_content import MainContent
from mendlink.suggest.drift import Fingerprint
from tests.support.articles import new_page, old_page, prose
from tests.support.fixing import fix
from tests.support.wayback import Wayback
from tests.support.web import redirect

SPAM = f"Tides. Play slots at the best casino. {prose('spam')}"


@pytest.fixture
def archive(web):
    return Wayback(web)


def cited(web, archive, now, path="/tides"):
    host = web.host({"/": new_page("Harbour"), "/new": new_page("Tides today", prose("Tides")), path: now})
    archive.add(host.url(path), "20150601", old_page("Tides"))
    Path("2015-06-10-post.md").write_text(f"[a]({host.url(path)})\n")
    return host


@pytest.mark.parametrize(
    ("now", "path", "how"),
    [
        (new_page("Tides"), "/tides", ""),
        (new_page("Tides", prose("rewritten")), "/tides", ""),
        (redirect("/new", 301), "/tides", ""),
        (new_page("Latest", prose("news")), "/", ""),
        (new_page("Latest", prose("news")), "/tag/tides/", ""),
        (new_page("Before you continue"), "/tides", ""),
        (new_page("Subscribe to read"), "/tides", ""),
        (new_page("Tides", f"A slot, slots, homework. {prose('qt')}"), "/tides", ""),
        (new_page("Tides", SPAM), "/tides", "spam"),
        (new_page("Bonus", SPAM), "/", "spam"),
        (redirect("/", 301), "/tides", "home or index page"),
        (new_page("Ropes"), "/tides", "another page"),
    ],
)
def test_what_is_drift(web, archive, now, path, how):
    cited(web, archive, now, path)
    report = mendlink.check(drift=True, cache=False, **archive.settings)
    [link] = report.links
    assert link.reason == ("drifted" if how else "ok") and how in link.detail and report.exit_code == 0


def test_it_is_listed_on_its_own_and_fails_only_if_asked(web, archive, cli):
    host = cited(web, archive, new_page("Ropes"))
    done = cli("check", "--drift", *archive.flags)
    assert done.returncode == 0 and "Drifted: 1 link" in done.stdout
    assert "on 2015-06-01 it was titled “Tides”, and now “Ropes”" in done.stdout
    assert f"The copy from then: {archive.url}/20150601000000/{host.url('/tides')}" in done.stdout
    assert cli("check", "--drift", "--fail-on=drifted", *archive.flags).returncode == 1


@pytest.mark.parametrize("path", ["/document/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/view", "/unsubscribe?u=77"])
def test_the_archive_is_not_told_a_live_links_secret(web, archive, path):
    cited(web, archive, new_page("Tides"), path)
    assert "not told" in mendlink.check(drift=True, **archive.settings).notes[-1] and archive.host.seen == []


def test_without_the_setting_nothing_more_is_asked(web, archive):
    host = cited(web, archive, new_page("Ropes"))
    assert mendlink.check(**archive.settings).links[0].reason == "ok"
    assert archive.host.seen == [] and host.asked("/tides") == ["HEAD"]


def test_what_was_not_compared_is_counted_and_a_failing_archive_is_no_all_clear(web, archive):
    host = cited(web, archive, new_page("Tides"))
    Path("undated.md").write_text(f"<{host.url('/new')}>")
    archive.trouble += [503]
    report = mendlink.check(drift=True, retries=0, **archive.settings)
    assert report.exit_code == 2 and "1 with no date" in report.notes[-1] and "did not answer" in report.notes[-1]


def test_fix_acts_only_when_told_and_leaves_a_link_to_the_page_as_it_is_now(web, archive):
    host = cited(web, archive, new_page("Ropes"))
    url = host.url("/tides")
    archive.add(url, "20240101", new_page("Ropes"))
    Path("2024-02-01-later.md").write_text(f"[a]({url})\n")
    assert "--include-drifted" in fix("--write", "--drift", "--include-unconfirmed", *archive.flags).stderr
    assert Path("2015-06-10-post.md").read_text() == f"[a]({url})\n"
    fix("--write", "--include-drifted", *archive.flags)
    assert Path("2015-06-10-post.md").read_text() == f"[a]({archive.url}/20150601000000/{url})\n"
    assert Path("2024-02-01-later.md").read_text() == f"[a]({url})\n"


@given(st.text(), st.text(), st.integers(0, 500), st.booleans())
def test_a_fingerprint_is_small_and_survives_storing(title, text, count, is_listing):
    fingerprint = Fingerprint.of(MainContent(title, f"{text} {prose(1, count)}", is_listing), 20_000)
    assert len(fingerprint.to_bytes()) <= 160 and Fingerprint.from_bytes(fingerprint.to_bytes()) == fingerprint
