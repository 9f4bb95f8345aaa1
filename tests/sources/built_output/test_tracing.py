"""`--built`: where the faults of a built site are reported."""

import os
from pathlib import Path

import pytest

import mendlink
from mendlink import Basis, MendlinkError, Reason, Verdict
from mendlink.report.hints import next_steps
from tests.support.built_sites import check, failures, html, page, places, prose
from tests.support.documents import Scan
from tests.support.fixing import fix, text_of
from tests.support.repository import commit, git

HOME = page("src/index.md", "out/index.html")


def test_a_fault_is_proof_and_is_reported_at_its_line_whatever_the_page_is_called(write):
    links = [("the guide", "guide.md", "/7/"), ("a part", "guide.md#gone", "/7/#gone"), ("old", "/old/", "/old/")]
    write(page("src/a.md", "out/2020/x/index.html", *links) | page("src/guide.md", "out/7/index.html"))
    report = check()
    assert places(report.failures) == [("src/a.md", 7, "guide.md#gone"), ("src/a.md", 9, "/old/")]
    assert {link.basis for link in report.failures} == {Basis.PROOF}
    assert "Sources were found for 2 of its 2 pages" in report.notes[0]
    assert not report.caveats


def test_the_build_overrules_the_sources_both_ways(write):
    links = [("tags", "tags/", "/tags/"), ("next", "b.md", "b.md")]
    write(page("src/a.md", "out/a/index.html", *links) | page("src/b.md", "out/b/index.html"))
    write({"out/tags/index.html": html("Tags", "")})
    assert failures() == [("src/a.md", 7, "b.md")]


def test_pages_of_a_few_words_are_matched(write):
    write({"src/index.md": "[b](/b/#no)\n", "out/index.html": '<a href="/b/#no">b</a>'})
    write({"src/b.md": "# B\n\n[x](/x/)", "out/b/index.html": '<h1>B</h1><a href="/x/">x</a>'})
    assert failures() == [("src/b.md", 3, "/x/"), ("src/index.md", 1, "/b/#no")]


def test_a_menus_link_of_the_same_text_is_not_taken_for_the_sources(write):
    menu = '<a href="/install/">Install</a>'
    write(page("src/a.md", "out/a.html", ("Install", "old/install.md", "/old/install/"), layout=menu))
    write(page("src/install.md", "out/install/index.html", layout=menu))
    assert failures() == [("src/a.md", 5, "old/install.md")]


def test_one_definition_is_reported_for_all_its_uses(write):
    text = prose(1)
    write({"src/a.md": f"{text} See [one][x] and [two][x].\n\n[x]: gone.md\n"})
    write({"out/a.html": html("A", f'{text} See <a href="gone.html">one</a> and <a href="gone.html">two</a>.')})
    assert failures() == [("src/a.md", 3, "gone.md")]


def test_a_hashed_asset_and_an_inlined_one_are_no_faults(write):
    text = prose(1)
    write({"src/a.md": f"{text}\n\n![](@/logo.png)\n\nSmall ![dot](@/dot.png) one.", "out/assets/logo.3f2a9c.webp": ""})
    write({"out/a.html": html("A", f'{text}<img src="assets/logo.3f2a9c.webp">Small <img alt=dot src="data:,"> one.')})
    assert [link.verdict for link in check().links] == [Verdict.OK, Verdict.SKIPPED]


def test_versions_that_say_the_same_are_told_apart(write):
    link = ("options", "options.md", "../options/")
    for folder, published in {
        "docs": "docs/next",
        "versions/version-2.0": "docs",
        "versions/version-1.0": "docs/1.0",
    }.items():
        write(page(f"{folder}/use.md", f"out/{published}/use/index.html", link, text=prose(1)))
        write(page(f"{folder}/news.md", f"out/{published}/news/index.html"))
        if folder != "versions/version-2.0":
            write(page(f"{folder}/options.md", f"out/{published}/options/index.html", text=prose(2)))
    assert failures() == [("versions/version-2.0/use.md", 5, "options.md")]
    assert failures("docs") == []


def test_twins_that_nothing_tells_apart_leave_the_fault_at_the_built_page(write):
    for folder in "one", "two":
        write(page(f"{folder}/a.md", "out/a.html", ("old", "/old/", "/old/"), text=prose(1)))
    write(HOME)
    assert failures() == [("out/a.html", 1, "/old/")]


def test_a_partial_is_reported_once_for_all_its_pages(write):
    note = f'{prose("note")} Ask <a href="/help/">for help</a> first.'
    write({"parts/note.md": f"{prose('note')}\nAsk [for help](/help/) first."})
    for name in "abc":
        write({f"src/{name}.md": prose(name) + "\n\n{% include 'note.md' %}", f"out/{name}.html": prose(name) + note})
    assert failures() == failures("src") == [("parts/note.md", 2, "/help/")]


def test_an_excerpt_and_a_feed_do_not_repeat_a_fault(write):
    write(page("src/post.md", "out/post/index.html", ("old", "/old/", "/old/"), text=prose(1, 200)))
    write({"out/index.html": html("News", '<p>See <a href="/old/">old</a> for more.')})
    write({"out/feed.xml": "<rss><channel><item><link>https://example.org/old/</link></item></channel></rss>"})
    assert failures(base_url="https://example.org/") == [("src/post.md", 5, "/old/")]


def test_a_link_that_fails_only_in_an_excerpt_says_so(write):
    write(page("src/post.md", "out/post/index.html", ("map", "map.pdf", "map.pdf"), text=prose(1, 200)))
    write({"out/index.html": html("News", '<p>See <a href="map.pdf">map</a> for more.'), "out/post/map.pdf": ""})
    (link,) = check().failures
    assert places([link]) == [("src/post.md", 5, "map.pdf")]
    assert link.detail.endswith("It fails on out/index.html, but not on out/post/index.html.")


@pytest.mark.parametrize("href", ["/legal/", "legal/", "#main"])
def test_a_fault_in_a_layout_that_is_not_at_hand_is_reported_once_at_a_built_page(write, href):
    for name in "abc":
        write(page(f"src/{name}.md", f"out/{name}/index.html", layout=f'<a href="{href}">Legal</a>'))
    write({"README.md": f"Read [Legal]({href}) <a id=main></a>", "legal/index.html": ""})
    (link,) = check().failures
    assert places([link]) == [("out/a/index.html", 1, href)]
    assert "It is on 3 built pages" in link.detail


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("theme/base.njk", "<nav>\n<a href=\"{{ '/legal/' | url }}\">Legal</a>"),
        ("theme/base.html", '<nav>\n<a href="/legal/">Legal</a>{{ content }}<a href="/{{ x }}/">y</a>'),
        ("site.config.ts", "export default {\n  nav: [{ text: 'Legal', link: '/legal/' }] }"),
    ],
)
def test_a_fault_in_a_layout_or_a_menu_is_reported_at_its_line(write, name, text):
    for each in "abc":
        write(page(f"src/{each}.md", f"out/{each}/index.html", layout='<a href="/legal/">Legal</a>'))
    write({name: text})
    assert failures() == failures("src") == [(name, 2, "/legal/")]


@pytest.mark.parametrize("start", ["/project/", "https://example.org/project/", "http://localhost:1313/"])
def test_the_base_path_is_found_from_the_layouts_links(write, start):
    layout = f'<link rel=stylesheet href="{start}site.css">'
    links = [("b", "/b/", f"{start}b/"), ("gone", "/gone/", f"{start}gone/")]
    write(page("src/a.md", "out/a/index.html", *links, layout=layout) | {"out/site.css": ""})
    write(page("src/b.md", "out/b/index.html", layout=layout))
    report = check()
    assert places(report.failures) == [("src/a.md", 7, "/gone/")]
    assert f"published at {start}" in report.notes[0]


def test_one_authors_mistake_is_not_taken_for_a_base_path(write):
    write(page("src/a.md", "out/a/index.html", ("b", "/old/b/", "/old/b/")) | page("src/b.md", "out/b/index.html"))
    assert failures() == [("src/a.md", 5, "/old/b/")]


def test_a_link_that_the_build_made_plain_text_or_dropped_is_never_fine(write):
    text = prose(1)
    write({"src/a.md": f"{text} See [the gone one](gone.md) or [the draft](draft.md) now.\n\nAlso [more](draft.md#a)."})
    write({"src/draft.md": "# A\n\n[x](/x/)", "out/a.html": html("A", f"{text} See the gone one or the draft now.")})
    found = {link.occurrences[0].written: (link.reason, link.detail) for link in check().links}
    assert found["gone.md"] == (Reason.MISSING_FILE, "There is no src/gone.md. out/a.html has its text, but no link.")
    assert found["draft.md"] == (Reason.NOT_BUILT, "out/a.html has its text, but no link.")
    assert found["draft.md#a"] == (Reason.NOT_BUILT, "It was not found on out/a.html, so the build may drop it.")
    assert found["/x/"][0] is Reason.NOT_BUILT


def test_a_label_is_settled_by_whether_the_build_defines_it(write):
    text = prose(1)
    write({"src/a.md": f"---\ntitle: A\n---\n{text} Use [the client][api.Client] and [the server][api.Server] too."})
    body = f'{text} Use <a id=c href="#c">the client</a> and [the server][api.Server] too.'
    write({"out/a.html": html("A", body)})
    assert failures() == [("src/a.md", 4, "[the server][api.Server]")]


def test_a_readme_is_still_checked_as_in_a_repository(write):
    write(HOME | {"README.md": "[sources](src/index.md) [licence](LICENSE)"})
    assert failures() == [("README.md", 1, "LICENSE")]


def test_ignore_comments_and_excluded_files_hold_for_their_built_links(write):
    write(page("src/a.md", "out/a.html", ("x", "/x/", "/x/")) | page("src/b.md", "out/b.html", ("y", "/y/", "/y/")))
    Path("src/a.md").write_text(Path("src/a.md").read_text().replace("See", "<!-- mendlink: ignore-next-line -->\nSee"))
    assert failures(exclude_paths=["b.md"]) == []


def test_web_links_keep_the_date_of_their_source_and_a_layouts_are_checked_once(write):
    layout, link = '<a href="https://chat.example.org/">Chat</a>', ("x", *["https://old.example.org/"] * 2)
    write(
        page("src/2009-03-10-a.md", "out/a.html", link, layout=layout) | page("src/b.md", "out/b.html", layout=layout)
    )
    found = Scan(built="out")
    assert [(at.source, target.url) for at, target in found.links] == [
        ("src/2009-03-10-a.md", "https://old.example.org/"),
        ("out/a.html", "https://chat.example.org/"),
    ]
    assert found.documents["src/2009-03-10-a.md"].date.year == 2009


def test_a_build_that_is_older_than_a_source_is_a_caveat(write):
    write(HOME | {"README.md": "Not published."})
    built_at = os.stat("out/index.html").st_mtime
    os.utime("README.md", (built_at + 60,) * 2)
    assert check().caveats == ()
    os.utime("src/index.md", (built_at + 60,) * 2)
    assert check().caveats == ("The build in out is older than src/index.md; build the site again.",)


def test_a_build_of_other_sources_is_a_caveat(write):
    write({"src/a.md": prose(1), "out/z.html": html("Z", '<a href="gone.html">x</a>')})
    report = check()
    assert places(report.failures) == [("out/z.html", 1, "gone.html")]
    assert "No page in out has the text of a source" in report.caveats[0]


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (["src"], {"built": "nowhere"}, "there is no folder nowhere"),
        (["out"], {"built": "src"}, "there is no HTML page in src"),
        (["out"], {}, "the input out is in out"),
        (["src"], {"since": "main"}, "with --built, use --baseline"),
    ],
)
def test_what_cannot_work_is_an_error(write, inputs, options, message):
    write(HOME)
    with pytest.raises(MendlinkError, match=message):
        check(*inputs, **options)


def test_the_setting_starts_beside_its_file(write, monkeypatch):
    write(page("src/a.md", "out/a.html", ("b", "a.md", "a.md")) | {"mendlink.toml": 'built = "out"', ".git/HEAD": ""})
    monkeypatch.chdir("src")
    assert places(mendlink.check(offline=True, cache=False).failures) == [("a.md", 5, "a.md")]


@pytest.mark.parametrize(
    ("files", "output"),
    [
        ({"web/eleventy.config.js": ""}, "web/_site"),
        ({"web/eleventy.config.js": "", "web/dist/index.html": ""}, "web/dist"),
        ({"web/pelicanconf.py": ""}, "web/output"),
    ],
)
def test_without_a_build_the_hint_gives_the_command(write, files, output):
    write(files | {"web/content/a.md": "[b](/b/)"})
    hints = next_steps(mendlink.check("web", offline=True, cache=False))
    assert f"run `mendlink check web --built {output}`" in hints[0]


def test_a_page_that_is_all_front_matter_is_matched(write):
    text = prose(1)
    front = f"---\nhero:\n  tagline: {text}\n  action: Start\n  link: /start/\n---\n"
    write({"src/index.md": f"{front}<style>\n{prose(2)}</style>"})
    write({"out/index.html": html("Home", f'{text} <a href="/start/">Start</a>')})
    assert failures() == [("src/index.md", 5, "/start/")]


def test_a_link_that_the_build_left_empty_is_not_fine(write):
    write(page("src/a.md", "out/a.html", ("the other", "gone.md", "")))
    assert failures() == [("src/a.md", 5, "gone.md")]


def test_an_old_version_that_says_more_does_not_take_the_page(write):
    menu = prose("menu", 60)
    write(page("src/use.md", "out/use/index.html", ("old", "/old/", "/old/"), text=prose(1), layout=menu))
    write({"archive/use.md": f"{prose(1)} {menu} {prose(2, 90)}"})
    assert failures("src") == [("src/use.md", 5, "/old/")]


def test_a_web_link_is_not_taken_for_the_link_to_the_home_page(write):
    write({"src/a.md": f"{prose(1)} https://example.org", "out/a.html": f'<a href="/"></a>{prose(1)}'})
    assert failures() == [("out/a.html", 1, "/")]


def test_pages_in_a_format_that_is_not_read_have_their_faults_at_their_lines(write):
    write(HOME)
    for name in "ab":
        write({f"src/{name}.lr": f"title: {name}\n---\nbody: {prose(name)} [Ask](/help/)"})
        write({f"out/{name}.html": html(name, f'{prose(name)} <a href="/help/">Ask</a>')})
    assert failures() == [("src/a.lr", 3, "/help/"), ("src/b.lr", 3, "/help/")]


def test_what_the_host_forgives_is_not_broken(write):
    write(page("src/a.md", "out/a.html", ("this", "/a/", "/a/")) | {".git/HEAD": ""})
    assert failures() == [("src/a.md", 5, "/a/")]
    write({"netlify.toml": ""})
    assert [link.reason for link in check().links] == [Reason.NOT_BUILT]


def test_a_link_that_the_build_rewrote_is_not_taken_for_another_of_its_spelling(write):
    write(page("src/a.md", "out/a.html", ("the term", "#term", "/fr/#term"), layout='<a id=term href="#term">Term</a>'))
    write({"out/fr/index.html": html("Accueil", prose(1))})
    assert failures() == [("src/a.md", 5, "#term")]


def test_with_a_build_no_hint_asks_for_the_sites_root(write):
    write(page("src/a.md", "out/a.html", *((name, f"/{name}/", f"/{name}/") for name in "bcdefg")))
    report = check()
    assert len(report.failures) == 6
    assert not any("--root-dir" in hint or "--built" in hint for hint in next_steps(report))


def test_a_link_that_the_build_turned_into_an_anchor_is_reported_once(write):
    write({"src/a.md": f"{prose(1)} [](gone.md)", "out/a.html": f'{prose(1)} <b>!</b> or <a href="#gone.md">gone</a>'})
    assert failures() == [("src/a.md", 1, "gone.md")]


def test_a_top_level_folder_that_the_site_never_had_is_left_to_the_web(write):
    foreign, own = (
        ["https://e.example/shop/pricing/"],
        [f"https://e.example/{top}/b/" for top in ("Guide", "guide", "was")],
    )
    links = [(f"link {word}", url, url) for word, url in zip("abcd", foreign + own, strict=True)]
    write({"src/was/b.md": "# B", ".gitignore": "out"})
    commit()
    git("rm", "src/was/b.md")
    write(page("src/index.md", "out/index.html", *links, ("local", "/shop/a/", "https://e.example/shop/a/")))
    write(page("src/pricing.md", "out/pricing/index.html") | page("src/guide/a.md", "out/guide/a/index.html"))
    report = check(base_url="https://e.example/")
    assert [written for _, _, written in places(report.failures)] == [*own, "/shop/a/"]
    assert [link.url for link in report.links if link.url.startswith("https:")] == foreign


@pytest.mark.parametrize("others", [{}, {"docs/guide.md": "[a](gone.md)", "README.md": "# Top"}])
def test_an_output_that_holds_the_sources_is_refused(write, others):
    write({"docs/index.html": "<script>window.$docsify = {}</script>", "docs/README.md": "[a](gone.md)"} | others)
    with pytest.raises(MendlinkError, match=r"docs holds sources, such as docs/\w+\.md.*leave out --built"):
        check(built="docs")


def test_an_output_may_have_a_copy_of_each_source(write):
    write(HOME | {"out/index.md": HOME["src/index.md"]})
    assert failures() == []


def test_what_antora_could_not_resolve_is_reported_once_as_a_missing_file(write):
    menu, root = '<a href="index.html">Home</a><a href="#instal.adoc">Install</a>', "modules/ROOT"
    body = f'{prose(1)} See <a href="#gone.adoc">gone.adoc</a>.<img src="_images/Pic.png" alt="Pic">'
    write(
        {
            "antora.yml": f"name: c\nversion: ~\nnav: [{root}/nav.adoc]",
            f"{root}/nav.adoc": "* xref:index.adoc[Home]\n* xref:instal.adoc[Install]\n",
            f"{root}/pages/index.adoc": f"= Home\n\n{prose(1)} See xref:gone.adoc[].\n\nimage::Pic.png[]\n",
            f"{root}/pages/install.adoc": f"= Install\n\n{prose(2)}\n",
            f"{root}/images/pic.png": "",
            "out/c/index.html": html("Home", body, menu),
            "out/c/install.html": html("Install", prose(2), menu),
            "out/c/_images/pic.png": "",
        }
    )
    report = check()
    assert places(report.failures) == [
        (f"{root}/nav.adoc", 2, "instal.adoc"),
        (f"{root}/pages/index.adoc", 3, "gone.adoc"),
        (f"{root}/pages/index.adoc", 5, "Pic.png"),
    ]
    assert {link.reason for link in report.failures} == {Reason.MISSING_FILE}
    fix("--built=out", "--write")
    assert "xref:install.adoc[Install]" in text_of(f"{root}/nav.adoc")
    assert "image::pic.png[]" in text_of(f"{root}/pages/index.adoc")


def test_a_document_that_the_build_made_an_anchor_of_is_a_missing_page(write):
    write(page("src/a.md", "out/a.html", ("the draft", "b.md", "#b.md")) | {"src/b.md": prose(2)})
    [link] = check().failures
    assert (link.reason, link.basis) == (Reason.MISSING_FILE, Basis.PROOF)
    assert link.detail.startswith("The build found no page b.md")
