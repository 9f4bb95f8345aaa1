import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.fixing import fix, plan, text_of
from tests.support.programs import need
from tests.support.repository import commit, git
from tests.support.wayback import Wayback
from tests.support.web import Answer, page, redirect

PNG = Answer(body=b"\x89PNG...", headers={"Content-Type": "image/png"})


@pytest.fixture
def archive(web):
    return Wayback(web)


@pytest.fixture
def site(web):
    return web.host({"/": page("Welcome"), "/kept": page("Kept"), "/walled": 403, "/down": 503})


@pytest.fixture
def dated(monkeypatch):
    def commit_on(day):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"{day}T12:00:00Z")
        commit()

    return commit_on


def test_the_preview_is_a_diff_and_changes_nothing(write, site, archive):
    url = site.url("/a")
    snapshot = archive.add(url, "20080710")
    write({"docs/a.md": f"# A\r\n[a]({url})"})
    done = fix(*archive.flags)
    assert (done.exit_code, text_of("docs/a.md")) == (1, f"# A\r\n[a]({url})")
    assert "docs/a.md:2:1" in done.stderr
    assert "archived on 2008-07-10" in done.stderr
    subprocess.run([need("git"), "apply"], input=done.stdout_bytes, check=True)
    assert text_of("docs/a.md") == f"# A\r\n[a]({snapshot})"
    again = fix(*archive.flags)
    assert (again.exit_code, again.stdout) == (0, "")


@pytest.mark.parametrize("here", ["site/deck", "elsewhere"])
def test_a_diff_of_files_outside_the_working_folder_says_where_it_applies(write, monkeypatch, here):
    write({"site/a.md": "[a](B.md)", "site/b.md": "", "site/deck/c.md": "[c](../B.md)", "elsewhere/d.md": ""})
    site = Path("site").resolve()
    git("init", "site")
    monkeypatch.chdir(here)
    done = fix(str(site))
    assert f"paths start from {site}," in done.stderr
    subprocess.run([need("git"), "apply"], input=done.stdout_bytes, cwd=site, check=True)
    assert (text_of(site / "a.md"), text_of(site / "deck/c.md")) == ("[a](b.md)", "[c](../b.md)")


def test_what_is_no_proof_is_mended_only_with_a_second_sign(write, site, archive, web):
    site.routes |= {"/loop": redirect("/loop"), "/blank": redirect("about:blank")}
    lying = web.host({"/": page("Welcome")}, otherwise=page("Page not found", "<p>Sorry, we could not find it.</p>"))
    urls = [site.url("/loop"), site.url("/blank"), lying.url("/a")]
    snapshots = [archive.add(url, "20080710") for url in urls]
    write({"a.md": " ".join(urls)})
    found = plan(*archive.flags)
    assert [change["new"] for change in found["changes"]] == snapshots[1:]
    assert [(change["basis"], bool(change["second_sign"])) for change in found["changes"]] == [
        ("proof", False),
        ("inference", True),
    ]
    assert [(left["basis"], left["obstacle"]) for left in found["left"]] == [("vantage", "unconfirmed")]
    assert "would settle it" in found["left"][0]["detail"]


def test_the_exit_code_says_whether_failing_links_remain(write, site, archive):
    archive.add(site.url("/a"), "20080710")
    write({"a.md": site.url("/a"), "b.md": site.url("/never")})
    assert fix("--write", "b.md", *archive.flags).exit_code == 1
    assert fix("--write", "a.md", *archive.flags).exit_code == 0
    assert fix("https://127.0.0.1/").exit_code == fix("missing.md").exit_code == 2


def test_the_plan_tells_what_changes_and_why_the_rest_does_not(write, site, archive):
    snapshot = archive.add(site.url("/a"), "20080710")
    paths = ["/a", "/never", "/down", "/kept#gone", "/walled", "/kept"]
    write({"a.md": " ".join(map(site.url, paths)), "b.csv": site.url("/a")})
    found = plan(*archive.flags)
    assert [(c["source"], c["action"], c["new"]) for c in found["changes"]] == [("a.md", "archived", snapshot)]
    assert [left["obstacle"] for left in found["left"]] == ["no-remedy", "unconfirmed", "not-touched", "not-editable"]


def test_an_unreachable_link_waits_for_confirmation_or_the_flag(write, site, archive):
    snapshot = archive.add(site.url("/down"), "20080710")
    archive.add(site.url("/walled"), "20080710")
    write({"a.md": f"{site.url('/down')} {site.url('/walled')}"})
    assert "--include-unconfirmed" in fix(*archive.flags, "--no-cache").stderr
    assert [c["new"] for c in plan(*archive.flags, "--no-cache", "--include-unconfirmed")["changes"]] == [snapshot]
    write({"mendlink.toml": "confirm_after = 0"})
    assert [len(plan(*archive.flags)["changes"]) for _ in range(3)] == [0, 0, 1]


def test_the_link_keeps_its_spelling_and_an_image_is_raw(write, site, archive):
    archive.add(site.url("/mar%C3%A9e?a=1&b=2"), "20080710")
    archive.add(site.url("/a.png"), "20080710", PNG)
    html = f'<a href="^{site.origin}/marée?a=1&#38;b=2#x">a</a><img src="~{site.origin}/a.png">'
    write({"a.html": html.replace("^", "").replace("~", "")})
    fix("--write", *archive.flags)
    at = f"{archive.url}/20080710000000"
    assert text_of("a.html") == html.replace("^", f"{at}/").replace("~", f"{at}id_/")


def test_a_definition_that_an_image_shares_with_a_link_is_raw(write, site, archive):
    url = site.url("/a.png")
    archive.add(url, "20080710", PNG)
    write({"a.md": f"[![a][r]][r]\n\n[r]: {url}"})
    assert [change["new"] for change in plan(*archive.flags)["changes"]] == [f"{archive.url}/20080710000000id_/{url}"]


def test_each_occurrence_has_the_date_of_its_own_commit(write, site, archive, dated):
    url = site.url("/a")
    early, middle, late = (archive.add(url, day) for day in ("20060301", "20080710", "20240101"))
    write({"old.md": f"[longer]({url}b)\n\nThe [first]({url}).\n" + "Words.\n" * 30})
    dated("2006-04-01")
    git("mv", "old.md", "a.md")
    write({"a.md": f"[second]({url})\n\nThe [first, reworded]({url}).\n" + "Words.\n" * 30, "b.md": f"{url}b"})
    dated("2008-06-01")
    write({"b.md": url, "2006-03-02-c.md": url})
    assert [change["new"] for change in plan(*archive.flags)["changes"]] == [early, middle, early, late]


@pytest.mark.parametrize(
    ("name", "earlier", "text"),
    [
        ("a.md", "", "~~{0}/a~~"),
        ("a.md", "[a]({0}/a_b)", "[a]({0}/a)"),
        ("a.rst", "", "b_\n\n.. _b: {0}/\n   a\n"),
        ("a.html", "", '<base href="{0}/">\n<a href="&#97;">a</a>'),
    ],
)
def test_a_link_is_dated_however_it_is_spelled(write, site, archive, dated, name, earlier, text):
    _, middle, _ = (archive.add(site.url("/a"), day) for day in ("20060301", "20080710", "20240101"))
    write({name: earlier.format(site.origin)})
    dated("2006-04-01")
    write({name: text.format(site.origin)})
    dated("2008-06-01")
    assert [change["new"] for change in plan(*archive.flags)["changes"]] == [middle]


def test_equal_lines_and_copied_files_have_their_own_dates(write, site, archive, dated):
    url = site.url("/a")
    early, middle, late = (archive.add(url, day) for day in ("20060301", "20080710", "20240101"))
    write({"a.md": f"# A\n\n{url}\n\nEnd.\n"})
    dated("2006-04-01")
    write({"a.md": f"{url}\n\nNew.\n\n# A\n\n{url}\n\nEnd.\n\n{url}\n"})
    dated("2008-06-01")
    write({"b.md": text_of("a.md")})
    dated("2024-02-01")
    assert [change["new"] for change in plan(*archive.flags)["changes"]] == [middle, early, middle, late, late, late]


def test_a_canonical_address_never_becomes_a_snapshot(write, site, archive):
    url = site.url("/a")
    snapshot = archive.add(url, "20080710")
    write({"post.html": f'<link rel=Canonical href="{url}"><a rel href="{url}">a</a>'})
    fix("--write", "--unlink", *archive.flags)
    assert text_of("post.html") == f'<link rel=Canonical href="{url}"><a rel href="{snapshot}">a</a>'


def test_the_first_commit_of_a_shallow_clone_is_no_date(write, site, archive, dated, monkeypatch):
    archive.add(site.url("/a"), "20080710")
    latest = archive.add(site.url("/a"), "20240101")
    write({"a.md": site.url("/a")})
    dated("2006-04-01")
    dated("2008-06-01")
    git("clone", "--depth=1", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    assert plan(*archive.flags)["changes"][0]["new"] == latest


def test_a_garbled_address_that_is_also_dead_is_mended_in_one_run(write, site, archive):
    snapshot = archive.add(site.url("/a"), "20080710")
    write({"a.md": f"[a](({site.url('/a')})) [b](({site.url('/kept')}))"})
    assert fix("--write", *archive.flags).exit_code == 0
    assert text_of("a.md") == f"[a]({snapshot}) [b]({site.url('/kept')})"


def test_a_prefix_rule_moves_a_manual(write, site, archive, web):
    new = web.host({"/docs/tides": page("Tides")})
    write({"a.md": f"[a]({site.url('/manual/tides')}) [b]({site.url('/manual/gone')})"})
    fix("--write", "--moved", site.url("/manual/"), new.url("/docs/"), *archive.flags)
    assert text_of("a.md") == f"[a]({new.url('/docs/tides')}) [b]({site.url('/manual/gone')})"


def test_only_plain_permanent_redirects_are_followed(write, site, archive):
    site.routes |= {"/moved": redirect("/kept", 301), "/stable/a": redirect("/kept", 301), "/busy": redirect("/kept")}
    site.routes |= {"/part": redirect("/kept#x", 301), "/deep/a": redirect("/", 301)}
    others = " ".join(map(site.url, ["/stable/a", "/busy", "/part", "/deep/a"]))
    write({"a.md": f"{site.url('/moved#top')} {others}"})
    assert not plan(*archive.flags)["changes"]
    fix("--write", "--redirects", *archive.flags)
    assert text_of("a.md") == f"{site.url('/kept#top')} {others}"


def test_a_redirect_to_a_session_or_from_an_image_to_a_page_is_not_followed(write, site, archive):
    site.routes |= {"/shop": redirect("/kept?PHPSESSID=1f", 301), "/kept?PHPSESSID=1f": page("Kept")}
    site.routes |= {"/a.png": redirect("/kept", 301), "/b.png": redirect("/c.png", 301), "/c.png": PNG}
    write({"a.md": f"[a]({site.url('/shop')}) ![b]({site.url('/a.png')}) ![c]({site.url('/b.png')})"})
    assert [change["new"] for change in plan("--redirects", *archive.flags)["changes"]] == [site.url("/c.png")]


def test_robust_links_name_the_original_the_copy_and_the_date(write, site, archive):
    url = site.url("/a")
    snapshot = archive.add(url, "20080710")
    write({"2008-06-01-a.html": f'<a href="{url}">a</a>'})
    fix("--write", "--robust-links", *archive.flags)
    added = f'data-originalurl="{url}" data-versionurl="{snapshot}" data-versiondate="2008-06-01"'
    assert text_of("2008-06-01-a.html") == f'<a href="{snapshot}" {added}>a</a>'


def test_only_a_link_with_no_remedy_is_unlinked(write, site, archive):
    kept = f"[b]({site.url('/kept#gone')}) [c]({site.url('/down')}) ![d]({site.url('/d.png')}) [e](#gone) [f](ropes.md)"
    write({"a.md": f"[a]({site.url('/never')}) [z](gone.md) {kept}", "x/ropes.md": "", "y/ropes.md": ""})
    fix("--write", "--unlink", *archive.flags)
    assert text_of("a.md") == f"a z {kept}"


def test_an_archive_that_is_down_is_reported_as_that(write, site, archive):
    archive.trouble = [503] * 10
    write({"a.md": f"[a]({site.url('/a')})"})
    done = fix("--write", "--unlink", *archive.flags)
    assert (done.exit_code, text_of("a.md")) == (1, f"[a]({site.url('/a')})")
    assert "the archive did not answer" in done.stderr
    assert "no good copy" not in done.stderr


def test_a_second_run_resumes_from_the_kept_answers(write, site, archive):
    archive.add(site.url("/a"), "20080710")
    write({"a.md": f"{site.url('/a')} {site.url('/never')}"})
    first = plan(*archive.flags)
    asked = len(archive.host.seen)
    assert (plan(*archive.flags), len(archive.host.seen)) == (first, asked)


def test_credentials_reach_neither_the_archive_nor_the_report(write, site, archive):
    write({"a.md": site.url("/a").replace("//", "//me:hunter2@")})
    done = fix("--write", "--unlink", *archive.flags)
    assert not archive.host.seen
    assert "hunter2" not in done.output


def test_a_file_that_changes_meanwhile_is_left_alone(write, site, archive):
    url = site.url("/a")
    archive.add(url, "20080710")
    write({"a.md": url})
    site.routes["/a"] = lambda _: write({"a.md": f"{url}\nMore."}) or 404
    done = fix("--write", *archive.flags)
    assert text_of("a.md") == f"{url}\nMore."
    assert "it changed after it was read" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs modes and symbolic links")
def test_permissions_and_symbolic_links_survive(write):
    write({"site/real.html": '<a href="B.html">', "site/b.html": ""})
    os.chmod("site/real.html", 0o754)
    os.symlink("real.html", "site/alias.html")
    assert fix("site/alias.html").stdout.startswith("--- a/site/real.html\n")
    assert fix("--write").exit_code == 0
    assert text_of("site/alias.html") == '<a href="b.html">'
    assert os.path.islink("site/alias.html")
    assert stat.S_IMODE(os.stat("site/real.html").st_mode) == 0o754
    assert sorted(os.listdir("site")) == ["alias.html", "b.html", "real.html"]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_file_whole_and_says_so(write):
    write({"a.md": "[a](B.md)\n" + "Words.\n" * 1000, "b.md": ""})
    limited = (
        "from resource import *; setrlimit(RLIMIT_FSIZE, (1000, 1000)); from mendlink.cli.main import main; main()"
    )
    command = [sys.executable, "-B", "-c", limited, "fix", "--offline", "--no-cache", "--write"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, text_of("a.md")[:9], list(Path().glob(".mendlink-*"))) == (2, "[a](B.md)", [])
    assert "a.md: not written" in done.stderr
    assert "Nothing was mended" in done.stderr


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_kill_leaves_each_file_old_or_new(write, step):
    write({"a.md": "[a](C.md)", "b.md": "[b](C.md)", "c.md": ""})
    dying = (
        f"import os; steps = [lambda *_: os._exit(9), os.{step}]; os.{step} = lambda *a: steps.pop()(*a)\n"
        "from mendlink.cli.main import main; main()"
    )
    assert subprocess.run([sys.executable, "-c", dying, "fix", "--offline", "--write"]).returncode == 9
    assert (text_of("a.md"), text_of("b.md")) == ("[a](c.md)", "[b](C.md)")
    assert fix("--write").exit_code == 0


def test_check_imports_no_repair_when_no_local_link_is_broken(write):
    write({"a.md": "[a](a.md)"})
    code = "import sys, mendlink; mendlink.check(offline=True); print([m for m in sys.modules if 'repair' in m])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_an_asciidoc_link_that_would_lose_its_attribute_is_left_with_its_snapshot(write, site, archive):
    snapshot = archive.add(site.url("/a"), "20080710")
    page = f":site: {site.url('')}\n\n@[Tides] and {{site}}/[home]\n\n#\n"
    write({"a.adoc": page.replace("@", "{site}/a").replace("#", f"{site.url('/b')}[* Knots^]")})
    assert snapshot in fix(*archive.flags, "--write", "--unlink").stderr
    assert text_of("a.adoc") == page.replace("@", "{site}/a").replace("#", "{empty}* Knots")
