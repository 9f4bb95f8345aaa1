"""AsciiDoc in a repository, and under generators other than Antora."""

import pytest

from tests.support.articles import new_page, old_page, sitemap
from tests.support.documents import Scan, make_checkout
from tests.support.fixing import fix, text_of
from tests.support.wayback import Wayback


@pytest.fixture(autouse=True)
def checkout(write):
    make_checkout()


def test_a_readme_has_the_ids_of_github_and_of_asciidoctor(write):
    page = (
        "= Tides\n\n== Low tide\n\n== Low tide\n\n<<_low_tide_2>> <<low-tide>> link:#low-tide-2[a] <<Low tide>> <<ebb>>"
    )
    write({"README.adoc": page, "a.md": "[a](README.adoc#low-tide) [b](.#flood)"})
    assert Scan().broken == ["ebb", ".#flood"]


def test_attributes_are_filled_in_as_they_are_at_the_link(write):
    page = ":url: https://h.example\n:imagesdir: a\n\n{url}/x[X] {url} {name} image:1.png[]\n\n:imagesdir: b\n\n"
    write({"README.adoc": page + "image:2.png[] image:3.png[] link:{docs}/a[]", "a/1.png": "", "b/2.png": ""})
    scan = Scan()
    assert scan.web == ["https://h.example/x", "https://h.example/"]
    assert (scan.ok, scan.broken, scan.unverified) == (["1.png", "2.png"], ["3.png"], ["{docs}/a"])


def test_a_chapter_is_judged_in_the_book_that_includes_it(write):
    write({"book.adoc": "= Book\n:imagesdir: art\n\ninclude::parts/a.adoc[]\n\n[#b]\n== B", "art/boat.png": ""})
    write({"parts/a.adoc": "== A\n\n<<b>> image:boat.png[] <<c>>\n\ninclude::gone.adoc[]"})
    scan = Scan("parts/a.adoc")
    assert (scan.ok, scan.unverified, scan.broken) == (["b", "boat.png"], ["c"], ["gone.adoc"])


def test_what_a_build_may_settle_is_unverified(write):
    page = "= A\n\nimage:boat.png[] link:b.html[b] <<pdf-only>>\n\n"
    page += "ifdef::backend-pdf[]\n[#pdf-only]\nimage::cover.png[]\nendif::[]"
    write({"docs/a.adoc": page, "docs/images/boat.png": "", "docs/b.adoc": ""})
    assert Scan().unverified == ["boat.png", "b.html", "pdf-only", "cover.png"]


def test_a_build_that_runs_asciidoctor_makes_failures_inferences_but_not_in_the_readme(write):
    write(
        {"pom.xml": "<artifactId>asciidoctor-maven-plugin", "src/a.adoc": "link:a.pdf[]", "README.adoc": "link:b.pdf[]"}
    )
    assert [Scan().targets[name].finding.basis for name in ("a.pdf", "b.pdf")] == ["inference", "proof"]


def test_includes_in_a_circle_and_attributes_that_double_come_to_an_end(write):
    write({"a.adoc": ":x: y\n" + ":x: {x}{x}\n" * 100 + "\ninclude::a.adoc[]\ninclude::a.adoc[]\n\n<<b>>"})
    assert Scan().unverified == ["b"]


def test_an_include_is_not_followed_out_of_the_checkout(write):
    make_checkout("inner")
    write({"inner/a.adoc": "include::../outside.adoc[]\n\n<<b>>", "outside.adoc": "[[b]]\nx"})
    assert Scan("inner").ok == ["../outside.adoc"]


def test_pages_of_hugo(write):
    page = (
        "---\ntitle: A\n---\nlink:/b/#_ebb[] link:../b/[] xref:b.adoc#ebb[] image:/boat.png[] link:/gone/[] <<flood>>"
    )
    write({"hugo.toml": "", "content/a.adoc": page, "content/b.adoc": "== Ebb", "static/boat.png": ""})
    write({"content/c.md": "[a](/b/#_ebb)", "README.adoc": "link:content/a.adoc[]"})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["/gone/", "flood"], [])


def test_pages_of_jekyll(write):
    write({"_config.yml": "plugins: [jekyll-asciidoc]", "b.adoc": "= B\n:page-permalink: /bee/\n\n== Ebb"})
    write(
        {
            "a.adoc": "= A\n\nlink:/bee/#ebb[] link:{{ site.baseurl }}/a.html[] link:/b.html[]",
            "README.adoc": "link:b.adoc[]",
        }
    )
    assert Scan().broken == ["/b.html"]


def test_a_file_that_its_generator_does_not_render_is_read_as_in_a_repository(write):
    write({"mkdocs.yml": "site_name: x", "docs/a.adoc": "link:../LICENSE[]", "LICENSE": ""})
    assert Scan().ok == ["../LICENSE"]


def test_fix_changes_only_the_destinations(write):
    page = "= A\r\n\r\n== Low tide\r\n\r\n<<{}, the ebb>> xref:{}[] <<{}#,b>> image:{}[Boat,20]"
    page += "\r\n\r\ninclude::{}[tag=a]\r\n"
    write({"README.adoc": page.format("Low-Tide", "Knots.adoc#_ropes", "Knots", "boat.png", "Part.txt")})
    write({"knots.adoc": "== Ropes", "art/boat.png": "", "part.txt": ""})
    fix("--write")
    fix("--write")  # The anchor is in doubt until the include is mended.
    assert text_of("README.adoc") == page.format("low-tide", "knots.adoc#_ropes", "knots", "art/boat.png", "part.txt")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("link:docs/instal{outfilesuffix}[a]", "link:docs/install{outfilesuffix}[a]"),
        ("link:{docs}/instal.adoc[]", "link:{docs}/install.adoc[]"),
        ("xref:{docs}/Knots{outfilesuffix}#_ropes[]", "xref:{docs}/deck/knots{outfilesuffix}#_ropes[]"),
        ("link:{docs}/install.adoc#_Ebb[]", "link:{docs}/install.adoc#_ebb[]"),
        ("image:{docs}/Boat.png[]", "image:{docs}/boat.png[]"),
    ],
)
def test_fix_keeps_attributes(write, old, new):
    write({"README.adoc": f":docs: docs\n\n{old}", "docs/install.adoc": "== Ebb", "docs/deck/knots.adoc": "== Ropes"})
    write({"docs/boat.png": ""})
    fix("--write")
    assert text_of("README.adoc") == f":docs: docs\n\n{new}"


@pytest.mark.parametrize("link", ["link:{page}[a]", "link:{old}.adoc[a]"])
def test_a_fault_in_the_value_of_an_attribute_is_left_to_a_person(write, link):
    page = f":page: docs/instal.adoc\n:old: docs/instal\n\n{link}"
    write({"README.adoc": page, "docs/install.adoc": ""})
    output = fix("--write", "--unlink").output
    assert text_of("README.adoc") == page
    assert "it would lose the attribute {" in output
    assert "docs/install.adoc" in output


def test_an_anchor_that_only_the_forge_has_is_accepted_but_not_mended_to(write):
    page = "= A\n\n[[requirements]]\n== Req\n\n<<_req>> link:#req[a]"
    write({"README.adoc": page})
    assert Scan().ok == ["#req"]
    fix("--write")
    assert "<<req>>" not in text_of("README.adoc")


@pytest.mark.parametrize(("old", "new"), [("Logo.png", "logo.png"), ("boat.png", "../art/boat.png")])
def test_an_image_is_mended_from_the_imagesdir(write, old, new):
    page = "image::img/logo.png[]\n\n:imagesdir: img\n\nimage::{}[]"
    write({"README.adoc": page.format(old), "img/logo.png": "", "art/boat.png": ""})
    fix("--write")
    assert text_of("README.adoc") == page.format(new)


def test_a_new_home_on_the_web_keeps_the_attribute_and_a_snapshot_is_left_to_a_person(write, web):
    archive, pages = Wayback(web), {"/guide/tides/": new_page("Tides")}
    host = web.host({"/": new_page("Harbour")} | pages)
    host.routes["/sitemap.xml"] = sitemap(host, pages)
    archive.add(host.url("/docs/tides.html"), "20150601", old_page("Tides"))
    archive.add(host.url("/knots.html"), "20150601", old_page("Knots"))
    page = ":date: 2015-06-01\n"
    page += f":site: {host.url('/').rstrip('/')}\n\n{{site}}/docs/tides.html[a] {{site}}/knots.html[b]"
    write({"README.adoc": page})
    assert "it would lose the attribute {site}" in fix("--write", "--no-cache", *archive.flags).output
    assert text_of("README.adoc") == page.replace("docs/tides.html", "guide/tides/")
