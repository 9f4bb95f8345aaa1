import pytest

from tests.support.documents import Scan, make_checkout

SITE = {"_config.yml": "url: https://blog.example\n", "Gemfile": "gem 'jekyll'"}
POST = "_posts/2008-05-01-High-tides.md"


def page(body="", front=""):
    return f"---\n{front}\n---\n{body}"


@pytest.mark.parametrize(
    ("config", "name", "front", "address"),
    [
        ("", POST, "", "2008/05/01/High-tides.html"),
        ("", "sea/" + POST, "categories: A b", "sea/a/b/2008/05/01/High-tides.html"),
        ("permalink: pretty", POST, "date: 2009-01-02\nslug: x", "2009/01/02/x/"),
        ("permalink: /:short_year/:i_month/:slug/", POST, "", "08/5/high-tides/"),
        ("timezone: Asia/Tokyo", POST, "date: 2008-05-01 20:00:00 +0000", "2008/05/02/High-tides.html"),
        ("baseurl: /b", POST, "permalink: /own/", "b/own/"),
        ("permalink: pretty", "about.md", "", "about/"),
        ("", "a/index.md", "", "a/"),
        ("collections: {docs: {output: true}}", "_docs/a/b.md", "", "docs/a/b.html"),
        ("defaults: [{scope: {path: p}, values: {permalink: '/:basename/'}}]", "p/a.md", "", "a/"),
    ],
)
def test_the_address_of_a_page(write, config, name, front, address):
    write(SITE | {"_config.yml": SITE["_config.yml"] + config, name: page(front=front)})
    assert Scan().documents[name].url == "https://blog.example/" + address


def test_a_post_has_the_date_of_its_name(write):
    write(SITE | {POST: page()})
    assert Scan().documents[POST].date.isoformat().startswith("2008-05-01")


def test_an_address_that_depends_on_the_builds_time_zone_is_unverified(write):
    write(
        SITE
        | {
            POST: page(
                "[a](/2008/05/02/High-tides.html) [b](/2008/05/01/High-tides.html)", "date: 2008-05-01 20:00 -0800"
            )
        }
    )
    scan = Scan()
    assert (scan.ok, scan.unverified) == (["/2008/05/02/High-tides.html"], ["/2008/05/01/High-tides.html"])


def test_liquid_in_links_is_worked_out(write):
    fine = ["{{ site.baseurl }}/a.png", "{{ '/a.png' | relative_url }}", "{{ site.url }}{{ site.baseurl }}/a.png"]
    fine += ["{% post_url 2008-05-01-High-tides %}#tea", "{{ site.baseurl }}{% link a.png %}", "{{ page.image }}"]
    broken = ["{{ site.baseurl }}/b.png", "{% post_url 2008-05-02-High-tides %}", "{% link gone.md %}"]
    body = "$5 " + " ".join(f"[a]({link})" for link in [*fine, *broken, "{{ item.url }}"])
    write(SITE | {"_config.yml": "url: https://blog.example\nbaseurl: /b", "a.png": "", POST: page("## Tea")})
    write({"a.md": page(body, "image: /b/a.png")})
    scan = Scan()
    assert (scan.ok, scan.broken, scan.skipped) == (fine, broken, ["{{ item.url }}"])


def test_highlighted_code_and_comments_hold_no_links(write):
    body = "{% highlight html %}\n<a href='/a'>\n{% endhighlight %}\n{% comment %}[b](/b){% endcomment %}\n[c](/c)"
    write(SITE | {"a.md": page(body)})
    assert Scan().broken == ["/c"]


@pytest.mark.parametrize(("gem", "broken"), [("jekyll", ["b.md"]), ("github-pages", [])])
def test_github_pages_rewrites_links_to_markdown_files(write, gem, broken):
    write(SITE | {"Gemfile": f"gem '{gem}'", "a.md": page("[a](b.md) [b](b.html) [c](b)"), "b.md": page()})
    assert Scan().broken == broken


def test_what_is_not_published_is_missing(write):
    write(SITE | {"_config.yml": "exclude: [tools]", "tools/a.png": "", "_hidden/a.png": "", "a%20b.png": ""})
    write({"b.md": page(front="published: false"), "c.md": page(front="redirect_from: [/p/7.aspx]")})
    write({"a.md": page("![](/tools/a.png) ![](/_hidden/a.png) [a](/b.html) [b](/p/7.aspx) ![](/a%20b.png)")})
    assert Scan().broken == ["/tools/a.png", "/_hidden/a.png", "/b.html"]


def test_a_theme_and_plugins_excuse_only_what_they_make(write):
    write(SITE | {"_config.yml": "theme: minima\npaginate: 5\nplugins: [jekyll-archives]"})
    write({"a.md": page("[a](/assets/main.css) [b](/page2/) [c](/tag/sea/) ![d](/assets/a.png) [e](/gone/)")})
    assert Scan().broken == ["/assets/a.png", "/gone/"]


def test_includes_and_layouts_bring_anchors(write):
    write(SITE | {"_includes/part.md": "## Ropes", "_layouts/post.html": '<p id="reply-{{ id }}">{{ content }}'})
    write({"a.md": page("{% include part.md %}\n\n[a](#ropes) [b](#reply-7) [c](#knots)", "layout: post")})
    scan = Scan()
    assert (scan.ok, scan.unverified, scan.broken) == (["#ropes"], ["#reply-7"], ["#knots"])


def test_the_readme_and_the_built_site_keep_their_own_rules(write):
    make_checkout()
    write(SITE | {"README.md": f"[a]({POST})", POST: page(), "_site/index.html": "<a href='a.html'>a</a>"})
    write({"_site/a.html": ""})
    assert Scan().ok == [POST, "a.html"]
    assert "built site" in Scan("_site").notes


def test_a_site_needs_no_config_and_gets_its_address_from_cname(write):
    write({"CNAME": "blog.example\n", "_layouts/a.html": "", POST: page("<https://blog.example/gone/>")})
    assert Scan().broken == ["https://blog.example/gone/"]


def test_another_repository_of_a_github_user_is_on_the_web(write):
    write(
        {
            "_config.yml": "url: https://me.github.io",
            POST: page("<https://me.github.io/tool/> <https://me.github.io/2008/x/>"),
        }
    )
    scan = Scan()
    assert (scan.web, scan.broken) == (["https://me.github.io/tool/"], ["https://me.github.io/2008/x/"])


def test_a_baseurl_may_end_with_a_slash(write):
    write(
        {
            "_config.yml": "baseurl: /",
            "a.png": "",
            POST: page("![]({{ site.baseurl }}a.png) ![]({{site.baseurl}}/a.png)"),
        }
    )
    assert len(Scan().ok) == 2


def test_markdown_goes_on_inside_an_inline_tag_or_where_it_is_asked_for(write):
    write(
        SITE
        | {"a.md": page('<em>\n[a](/a/)\n</em>\n\n<div markdown="1">\n[b](/b/)\n</div>\n\n<div>\n[c](/c/)\n</div>')}
    )
    assert Scan().broken == ["/a/", "/b/"]


def test_a_config_left_over_in_the_docs_of_mkdocs_is_passed_over(write):
    write({"mkdocs.yml": "site_name: x", "docs/_config.yml": "theme: minima", "docs/a.md": ""})
    assert "Jekyll" not in Scan().notes


PAGES_WORKFLOW = "jobs:\n  a:\n    steps:\n      - run: {}\n      - uses: actions/upload-pages-artifact@v4\n"


@pytest.mark.parametrize(
    ("command", "is_jekyll"),
    [("exporter docs && touch dist/.nojekyll", False), ("bundle exec jekyll build", True), ("make site", True)],
)
def test_a_config_is_left_over_if_the_workflow_publishes_with_another_tool(write, command, is_jekyll):
    write({".github/workflows/a.yml": PAGES_WORKFLOW.format(command), "docs/_config.yml": "url: https://d.example"})
    write({"docs/a.md": "<https://d.example/gone.html>", "Makefile": "site:\n\tjekyll build\n" * ("make" in command)})
    scan = Scan()
    assert (len(scan.broken), len(scan.web)) == (is_jekyll, not is_jekyll)


def test_layouts_do_not_outweigh_a_workflow_that_publishes_with_another_tool(write):
    write({".github/workflows/a.yml": PAGES_WORKFLOW.format("exporter ."), "_config.yml": "title: x"})
    write({"_layouts/default.html": "", "a.md": "[a](gone.md)"})
    assert Scan().targets["gone.md"].finding.basis == "inference"
