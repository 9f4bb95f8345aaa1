import gzip
import io
import os
import sys

import pytest

from mendlink.extract import formats
from mendlink.settings.check import CheckSettings
from mendlink.sources.files import absolute
from mendlink.sources.workspace import Workspace
from tests.support.documents import Scan, make_checkout
from tests.support.repository import commit

H = "https://h.example"
SITEMAP = f"<urlset><url><loc>{H}/a</loc></url></urlset>"


def test_a_folder_is_walked_as_git_would_in_a_stable_order(write):
    write({".gitignore": "build/\n*.txt\n!keep.txt\n", "sub/.gitignore": "/a.md\n[\n", ".git/info/exclude": "mine.md"})
    read = [".github/a.md", "B.MD", "README", "keep.txt", "sub/deep/a.md"]
    write(dict.fromkeys([*read, "build/a.md", "a.txt", "sub/a.md", "mine.md", "node_modules/a.md", ".git/a.md"], ""))
    write({"._a.md": b"\0\1", "a.py": "", "b.py": "", "pom.xml": "<project/>"})
    found = Scan(".", "B.MD", "./sub")
    assert (list(found.documents), found.problems) == (read, [])
    for words in ("other formats (", ".py", "ignored by git (a.txt, build", "installed packages", "binary files"):
        assert words in found.notes


@pytest.mark.parametrize("rule", ["site", "site/*", "/site/**"])
def test_a_named_input_is_read_although_git_ignores_it(write, rule):
    write({".gitignore": f"{rule}\n*.html\n", "site/a/index.html": "", "b.html": ""})
    make_checkout()
    assert list(Scan("site", "b.html").documents) == ["site/a/index.html", "b.html"]


def test_excluded_paths_are_not_read_but_can_be_linked_to(write):
    write({"docs/a.md": "[x](old/b.md#c)", "docs/old/b.md": "# C", "docs/NEWS.md": ""})
    found = Scan("docs", "docs/NEWS.md", "docs/old/b.md", exclude_paths=("./docs/old", "NEWS.*"))
    assert (list(found.documents), found.ok) == (["docs/a.md"], ["old/b.md#c"])


def test_symbolic_links_cannot_make_a_walk_loop_or_repeat(write):
    write({"docs/a.md": "[x](b.md) [y](up/docs/b.md) [z](self.md)", "docs/b.md": ""})
    for name, destination in {"docs/up": "..", "docs/self.md": "self.md", "README.md": "docs/a.md"}.items():
        os.symlink(destination, name)
    found = Scan()
    assert (list(found.documents), found.broken) == (["docs/a.md", "docs/b.md"], ["self.md"])


def test_trouble_is_fatal_only_for_what_was_named(write):
    write({"a.ipynb": "{", "b.md": f"---\na: b: c\n---\n{H}", "c.png": b"\x89PNG\0"})
    assert [(problem.source, problem.fatal) for problem in Scan().problems] == [("a.ipynb", False), ("b.md", False)]
    found = Scan("gone.md", "a.ipynb", "c.png", "b.md")
    assert [problem.source for problem in found.problems if problem.fatal] == ["gone.md", "a.ipynb", "c.png"]
    assert found.web == [f"{H}/"]


def test_settings_that_cannot_apply_are_problems(write):
    write({"a.md": ""})
    assert "no such folder" in Scan(root_dir="gone").problems[0].message
    assert "no such config" in Scan(project="hugo").problems[0].message


def test_limits_refuse_a_file_or_folder_and_the_rest_is_read(write):
    write({"a.md": "[x](big.md#a)", "d/" * 102 + "a.md": ""})
    with open("big.md", "wb") as file:
        file.truncate(formats.MAX_DOCUMENT_BYTES + 1)
    found = Scan()
    assert [problem.message.partition("limit of ")[2] for problem in found.problems] == ["100 folders", "64 MB"]
    assert found.unverified == ["big.md#a"]


def test_xml_and_unknown_files_are_told_by_their_content(write):
    write({"map.xml.gz": gzip.compress(SITEMAP.encode()), "a.py": f"f[0](x)  # {H}/b", "page": "[a](gone)"})
    assert Scan().web == [f"{H}/a"]
    found = Scan("a.py", "page")
    assert (found.web, found.broken) == ([f"{H}/b"], ["gone"])


def test_documents_have_dates_languages_and_on_request_text(write):
    write({"2008-05-01-a.md": "# A\nLow *tide*.", "2009/01/02/b.html": "<html lang=fr><p>Marée", "c.md": ""})
    documents = Scan(with_text=True).documents.values()
    assert [(one.date and one.date.year, one.language, one.text) for one in documents] == [
        (2008, None, "A Low tide."),
        (2009, "fr", "Marée"),
        (None, None, ""),
    ]
    assert {one.text for one in Scan().documents.values()} == {""}


@pytest.mark.parametrize(
    ("data", "broken"),
    [
        (f"{H}/a\r\n".encode("utf-16"), []),
        (f"[a]({H}/a) [b](b.md) [c](#gone)".encode(), ["#gone"]),
        (f"<html><a href={H}/a></a><img src=gone>".encode(), ["gone"]),
        (gzip.compress(SITEMAP.encode(), mtime=0), []),
    ],
    ids=["list", "markdown", "html", "gzip"],
)
def test_standard_input_is_read_as_a_file_in_the_working_folder(write, monkeypatch, data, broken):
    write({"b.md": ""})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    found = Scan("-")
    assert (list(found.documents), found.web, found.broken) == (["stdin"], [f"{H}/a"], broken)
    assert found.links[0][0].source == "stdin"


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")
def test_a_named_pipe_is_read_like_standard_input(write):
    write({"b.md": ""})
    pipe, far_end = os.pipe()
    os.write(far_end, b"[a](b.md) [b](gone.md)")
    os.close(far_end)
    assert Scan(f"/dev/fd/{pipe}").broken == ["gone.md"]
    os.close(pipe)


def test_a_page_piped_in_with_its_address_has_only_web_links(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"<a href=b></a><a href=/c>")))
    assert Scan("-", base_url=f"{H}/docs/a").web == [f"{H}/docs/b", f"{H}/c"]


def test_a_workspace_answers_what_a_link_would_lead_to(write):
    write({"a.md": "", "docs/b.md": "# Low tide"})
    workspace, page = Workspace(["a.md"], CheckSettings()), absolute("a.md")
    assert workspace.resolve(page, "docs/b.md#low-tide").finding.verdict == "ok"
    assert workspace.site_of(page).anchors(absolute("docs/b.md")) == {"low-tide"}
    reading = workspace.read(page, "é[a](b)".encode("utf-16"))
    assert (reading.decoded.bom + reading.decoded.text.encode(reading.decoded.encoding)) == "é[a](b)".encode("utf-16")
    assert reading.content.occurrences[0].column == 2


def test_data_and_code_are_read_only_when_asked_for(write):
    write({"a.yml": "a: https://h.example/a", "src/b.py": "'https://h.example/no' # https://h.example/b"})
    assert Scan().web == []
    assert Scan("a.yml").web == ["https://h.example/a"]
    assert Scan(also_read=("*.yml", "src/**/*.py")).web == ["https://h.example/a", "https://h.example/b"]
    assert Scan(also_read=("*.yml", "*.py"), exclude_paths=("src",)).web == ["https://h.example/a"]


def test_a_named_sitemap_that_is_cut_short_is_fatal(write):
    write({"sitemap.xml": "<urlset><url><loc>https://h.example/a</loc></url><url>"})
    assert [problem.fatal for problem in Scan().problems + Scan("sitemap.xml").problems] == [False, True]


def test_a_scheme_without_its_colon_is_not_taken_for_a_route(write):
    write({"a.md": "[a](https//h.example/a)", ".vuepress/config.js": ""})
    assert Scan().broken == ["https//h.example/a"]


def test_a_file_that_git_tracks_is_read_although_a_pattern_ignores_it(write):
    write(dict.fromkeys(("kept.md", "out/kept.md"), "[a](gone.md)"))
    commit()
    write({".gitignore": "*.md\nout/\nbuild/\n", "new.md": "", "out/new.md": "", "build/new.md": ""})
    scan = Scan()
    assert list(scan.documents) == ["kept.md", "out/kept.md"]
    assert "ignored by git (build, new.md, out/new.md)" in scan.notes
