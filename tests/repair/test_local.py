import json
import os
import subprocess
import sys

import pytest

import mendlink
from tests.support.fixing import fix, plan, text_of
from tests.support.repository import commit, git

PROSE = "".join(f"Line {n} about knots.\n" for n in range(20))
JEKYLL = {"_config.yml": "url: https://blog.test\npermalink: pretty\n", "Gemfile": 'gem "jekyll"\n'}
POST = {"_posts/2008-05-02-low-tide.md": "---\ntitle: Low tide\n---\n## At noon\n"}


def outcome(write, link, files, source="a.md"):
    """What the link becomes, and what was only listed."""
    start = "\n\n\n" if source.endswith(".html") else "---\nauthor: A\n---\n"
    write({source: f"{start}{link}\n", **files})
    candidates = [name for left in plan()["left"] for name in left["candidates"]]
    fix("--write")
    return text_of(source).split("\n")[3], candidates


@pytest.mark.parametrize(
    ("link", "mended", "files"),
    [
        ("[a](Docs/Guide.md)", "[a](docs/guide.md)", {"docs/guide.md": ""}),
        ("[a](./ropes.md?plain=1)", "[a](./deck/ropes.md?plain=1)", {"deck/ropes.md": ""}),
        ("[a](ropes.md#use)", "[a](hold/ropes.md#use)", {"deck/ropes.md": "", "hold/ropes.md": "# Use"}),
        (
            "[Spare ropes](ropes.md)",
            "[Spare ropes](b/ropes.md)",
            {"a/ropes.md": "# Ropes", "b/ropes.md": "# Spare ropes"},
        ),
        ("[a](deck/ropes.md)", "[a](ship/deck/ropes.md)", {"ship/deck/ropes.md": "", "ship/hold/ropes.md": ""}),
        ("[a](low_tide.md)", "[a](low-tide.md)", {"low-tide.md": ""}),
        ("[a](instalation.md)", "[a](installation.md)", {"installation.md": ""}),
        ("[a](tides.md)", "[a](tides.mdx)", {"tides.mdx": ""}),
        ("[a](2008-05-01-tides.md)", "[a](2008-05-02-tides.md)", {"2008-05-02-tides.md": ""}),
        ("[a](ropes.md)", "[a](old%20deck/ropes.md)", {"old deck/ropes.md": ""}),
        ("[a](<Low tide.md>)", "[a](<low tide.md>)", {"low tide.md": ""}),
        ("[a](Mar%C3%A9e.md)", "[a](mar%C3%A9e.md)", {"marée.md": ""}),
        ("![a](img/buoy.png)", "![a](assets/buoy.png)", {"assets/buoy.png": b"\0"}),
        ("[a](Guide.md#LowTide)", "[a](guide.md#low-tide)", {"guide.md": "## Low tide"}),
        ("[a](b.md#installing)", "[a](b.md#installation)", {"b.md": "## Installation\n## Use"}),
        ("[a](b.md#low-tide)", "[a](b.md#low-tide-times)", {"b.md": "## Low tide times\n## Use"}),
        ("[a](b.md#mooring)", "[a](b.md#mooring-instructions)", {"b.md": "## Mooring instructions\n## Use"}),
        ("[Tide maps](b.md#tide)", "[Tide maps](b.md#tide-maps)", {"b.md": "## Tide maps\n## Tide tables"}),
        ('[a](b.md#low-tide "Ebb")', '[a](b.md#ebb "Ebb")', {"b.md": "## Ebb\n## Flood"}),
        ("[a](ropes.md 'Spare')", "[a](b/ropes.md 'Spare')", {"a/ropes.md": "# Ropes", "b/ropes.md": "# Spare"}),
        (
            '<a title="Spare &amp; old" href="ropes.md">a</a>',
            '<a title="Spare &amp; old" href="b/ropes.md">a</a>',
            {"a/ropes.md": "# Ropes", "b/ropes.md": "# Spare & old"},
        ),
        ("[a](b.md#2-knots)", "[a](b.md#3-knots)", {"b.md": "## 2. Ropes\n## 3. Knots"}),
        ("[Ebb](b.md#low-tide)", "[Ebb](b.md#ebb)", {"b.md": "## Ebb\n## Flood"}),
        ("[a](b.md#knots)", "[a](deck/c.md#knots)", {"b.md": "## Ropes", "deck/c.md": "## Knots"}),
        ("[a](www.harbour.org/tides)", "[a](https://www.harbour.org/tides)", {}),
        ("[a](harbour.com)", "[a](https://harbour.com)", {}),
        ("[a](harbour.org)", "[a](https://harbour.org)", {}),
        ("[a](deck\\ropes.md#use)", "[a](deck/ropes.md#use)", {"deck/ropes.md": "# Use", "hold/ropes.md": "# Use"}),
        ("[a](me@harbour.org)", "[a](mailto:me@harbour.org)", {}),
        ("[a](/2008/05/01/low-tide/#AtNoon)", "[a](/2008/05/02/low-tide/#at-noon)", JEKYLL | POST),
        ("[a](http://blog.test/low-tide.html)", "[a](http://blog.test/2008/05/02/low-tide/)", JEKYLL | POST),
        ("[a]({% post_url 2008-05-01-low-tide %})", "[a]({% post_url 2008-05-02-low-tide %})", JEKYLL | POST),
        ("[a]({{ site.baseurl }}/low-tide/)", "[a]({{ site.baseurl }}/2008/05/02/low-tide/)", JEKYLL | POST),
        (
            """<a href="{{ "/low-tide/" | relative_url }}">a</a>""",
            """<a href="{{ "/2008/05/02/low-tide/" | relative_url }}">a</a>""",
            JEKYLL | POST,
        ),
    ],
)
def test_the_evident_target_is_written(write, link, mended, files):
    assert outcome(write, link, files) == (mended, [])
    assert fix().exit_code == 0


@pytest.mark.parametrize(
    ("link", "files", "candidates"),
    [
        ("[a](ropes.md)", {"deck/ropes.md": "", "hold/ropes.md": ""}, ["deck/ropes.md", "hold/ropes.md"]),
        ("[a](en/ropes.md)", {"fr/ropes.md": ""}, ["fr/ropes.md"]),
        ("[a](v2/ropes.md)", {"v1/ropes.md": ""}, ["v1/ropes.md"]),
        ("[a](deck/config.md)", {"hold/config.md": ""}, ["hold/config.md"]),
        ("[a](deck/README.md)", {"README.md": "", "hold/README.md": ""}, []),
        ("[a](part-1.md)", {"part-2.md": ""}, []),
        ("[a](encoding.md)", {"decoding.md": ""}, []),
        ("![a](2008/05/buoy.png)", {"2011/02/buoy.png": b"\0"}, ["2011/02/buoy.png"]),
        ("![a](buoy.png)", {"buoy.jpg": b"\0"}, ["buoy.jpg"]),
        ("![a](/img/buoy.png)", {"static/img/buoy.png": b"\0"}, ["/static/img/buoy.png"]),
        ("[a](ropes.html)", {"ropes.md": ""}, ["ropes.md"]),
        ("[a](Ropes.md#gone)", {"ropes.md": "# Use"}, ["ropes.md"]),
        ("[a](b.md#usage)", {"b.md": "", "c.md": "# Usage"}, []),
        ("[a](b.md#knots)", {"b.md": "", "c.md": "# Knots", "d.md": "# Knots"}, ["c.md#knots", "d.md#knots"]),
        ("[a](spec-2.md#knots)", {"spec-2.md": "", "spec-1.md": "# Knots"}, []),
        ("[a](b.md#api)", {"b.md": "# API keys"}, ["b.md#api-keys"]),
        ("[a](b.md#tide)", {"b.md": "# Tide guide\n# Tide maps"}, ["b.md#tide-maps", "b.md#tide-guide"]),
        ("[a](b.md#step-1)", {"b.md": "# Step 2"}, []),
        ("[a](b.md#http-proxy)", {"b.md": "# HTTPS proxy"}, ["b.md#https-proxy"]),
        ("[a](b.md#tides-known)", {"b.md": "# Tides not known"}, ["b.md#tides-not-known"]),
        ("[usage](b.md#advanced-usage)", {"b.md": "# Usage"}, ["b.md#usage"]),
        ("[a](setup.py) [b](run.sh) [c](notes.md)", {}, []),
        ("[a](notes.org)", {"diary.org": ""}, ["https://notes.org"]),
    ],
)
def test_a_doubtful_target_is_only_listed(write, link, files, candidates):
    assert outcome(write, link, files) == (link, candidates)


@pytest.mark.parametrize(
    ("files", "source", "link", "mended"),
    [
        (
            {"hugo.toml": "baseURL = 'https://h.test/'", "content/deck/ropes.md": "---\ntitle: R\n---\n## Use"},
            "content/a.md",
            '[a]({{< ref "/hold/ropes.md#Use" >}})',
            '[a]({{< ref "/deck/ropes.md#use" >}})',
        ),
        (
            {"mkdocs.yml": "site_name: x", "docs/deck/ropes.md": "## Knots"},
            "docs/a.md",
            "[a](#knots) [b](ropes.md)",
            "[a](deck/ropes.md#knots) [b](deck/ropes.md)",
        ),
        (
            {"conf.py": "project = 'x'", "index.rst": "", "deck/ropes.rst": ""},
            "a.rst",
            ":doc:`R <ropes>`",
            ":doc:`R <deck/ropes>`",
        ),
        ({"index.html": "", "deck/ropes/index.html": ""}, "a.html", '<a href="ropes/">', '<a href="deck/ropes/">'),
    ],
)
def test_the_new_link_is_in_the_style_of_the_old(write, files, source, link, mended):
    assert outcome(write, link, files, source)[0] == mended


@pytest.mark.parametrize("link", ["src/api/index.md", "../src/api/index.md", "./src/api/index.md"])
def test_a_path_that_starts_from_the_wrong_folder_is_mended(write, link):
    files = {"src/api/index.md": "", "web/api/index.md": ""}
    assert outcome(write, f"[a]({link})", files, "docs/deck/a.md")[0] == "[a](../../src/api/index.md)"


def test_the_whole_project_is_searched_for_one_named_file(write):
    write({"docs/a.md": "[a](ropes.md)", "deck/ropes.md": ""})
    commit()
    fix("--write", "docs/a.md")
    assert text_of("docs/a.md") == "[a](../deck/ropes.md)"


def test_git_knows_where_a_file_went(write):
    write({"a.md": "[a](ropes.md) [b](deck/)", "ropes.md": PROSE, "other/ropes.md": "", "deck/mast.md": "Tall."})
    commit()
    git("mv", "ropes.md", "lines.md")
    git("mv", "deck", "above")
    commit()
    git("mv", "lines.md", "cordage.md")
    fix("--write")
    assert text_of("a.md") == "[a](cordage.md) [b](above/)"


def test_git_knows_that_the_document_itself_moved(write):
    write({"deck/a.md": PROSE + "[a](README.md)", "deck/README.md": "Deck", "README.md": "Top"})
    commit()
    write({"hold/x.md": "x"})
    git("mv", "deck/a.md", "hold/a.md")
    commit()
    fix("--write")
    assert text_of("hold/a.md").endswith("[a](../deck/README.md)")


def test_a_namesake_does_not_stand_in_for_a_deleted_file(write):
    write({"a.md": "[a](ropes.md) [b](empty.md)", "ropes.md": PROSE, "deck/ropes.md": "Others.", "empty.md": ""})
    commit()
    git("rm", "ropes.md", "empty.md")
    write({"unrelated.md": ""})
    commit()
    assert [left["candidates"] for left in plan()["left"]] == [["deck/ropes.md"], []]


def test_git_knows_a_reworded_heading_from_a_replaced_section(write):
    write({"a.md": "[a](b.md#building) [b](b.md#knots)", "b.md": f"## Building\n\n{PROSE}\n## Knots\n\nOld.\n"})
    commit()
    write({"b.md": f"## Setup\n\n{PROSE}\n## Weather\n\nNew.\n"})
    commit()
    fix("--write")
    assert text_of("a.md") == "[a](b.md#setup) [b](b.md#knots)"


def test_a_heading_moved_only_if_it_came_when_it_left(write, monkeypatch):
    write({"a.md": "[a](b.md#knots) [b](b.md#buoys)", "b.md": "# B\n## Knots\n## Buoys\n", "c.md": "## Buoys\n"})
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2006-04-01T12:00:00Z")
    commit()
    write({"b.md": "# B\n", "c.md": "## Buoys\n## Knots\n"})
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    commit()
    fix("--write")
    assert text_of("a.md") == "[a](c.md#knots) [b](b.md#buoys)"


def test_check_shows_the_candidates_as_hints(write):
    write({"a.md": "[a](Guide.md) [b](guide.md#lowtide) [c](ropes.md) [d](gone.md)", "guide.md": "## Low tide"})
    write({"deck/ropes.md": "", "hold/ropes.md": ""})
    hints = [link.suggestions for link in mendlink.check(offline=True).failures]
    assert hints == [("guide.md",), ("guide.md#low-tide",), ("deck/ropes.md", "hold/ropes.md"), ()]


@pytest.mark.parametrize(
    ("source", "link", "mended", "files"),
    [
        ("a.md", "[Our crew](our-crew.md)", "[Our crew](team.md)", {"team.md": "# Our crew"}),
        ("a.md", "[Our crew](/our-crew/)", "[Our crew](/team/)", {**JEKYLL, "team.md": "---\ntitle: Our crew\n---\n"}),
        (
            "index.html",
            '<a href="/our-crew/">Our crew</a>',
            '<a href="/team/">Our crew</a>',
            {"team/index.html": "<title>Our crew</title>"},
        ),
        ("a.md", "[Our crew](our-crew.md)", "Our crew", {"team.md": "# Our crew", "staff.md": "# Our crew"}),
        ("a.md", "[Our crew](our-crew.pdf)", "Our crew", {"team.md": "# Our crew"}),
    ],
)
def test_a_renamed_page_is_found_by_its_title_and_not_unlinked(write, source, link, mended, files):
    write({source: ("\n\n" if source.endswith(".html") else "---\n---\n") + f"{link}\n", **files})
    fix("--write", "--unlink")
    assert text_of(source).split("\n")[2] == mended


@pytest.mark.parametrize("title", ["Our crew", "Our crew | Acme", "Acme - Our crew"])
def test_the_page_that_one_occurrence_finds_is_the_home_of_the_others(write, title):
    page = '<title>Home</title><a href="{0}">meet us</a> <a href="{0}">Our crew</a> <a href="{0}#cook">the cook</a>'
    write({"index.html": page.format("/our-crew/"), "team/index.html": f'<title>{title}</title><p id="cook">'})
    fix("--write", "--unlink")
    assert text_of("index.html") == page.format("/team/")


def test_an_occurrence_is_not_unlinked_while_another_has_a_remedy(write):
    write({"a.md": "[a](www.tides.example)", "b.md": "[b](./www.tides.example)"})
    assert "only for the same link at a.md:1" in fix("--write", "--unlink").output
    assert text_of("b.md") == "[b](./www.tides.example)"


def test_suggestions_do_not_depend_on_the_hash_seed(write):
    names = ["spring-neap", "neap-moon", "moon-spring", "spring-ebb", "ebb-moon", "neap-ebb"]
    write({"a.md": "[a](spring-neap-moon-ebb.md)", **{f"{name}.md": "" for name in names}})
    command = [sys.executable, "-m", "mendlink", "check", "--offline", "--format=json"]
    runs = (subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True) for seed in "123")
    first, *others = (json.loads(run.stdout)["links"][0]["suggestions"] for run in runs)
    assert first and others == [first, first]


@pytest.mark.parametrize("marker", [".nojekyll", "CNAME"])
def test_a_link_is_not_mended_to_a_file_outside_its_published_folder(write, marker):
    page = '<a href="LICENSE">licence</a> <a href="{}">ropes</a>'
    write(
        {"LICENSE": "", f"docs/{marker}": "", "docs/deck/ropes.html": "", "docs/index.html": page.format("ropes.html")}
    )
    commit()
    fix("--write")
    assert text_of("docs/index.html") == page.format("deck/ropes.html")


def test_a_slip_in_a_short_name_is_offered_but_not_mended(write):
    assert outcome(write, "[a](secnd.md)", {"second.md": ""}) == ("[a](secnd.md)", ["second.md"])
