import pytest

from tests.support.documents import Scan

CONFIG = "baseURL = 'https://site.example/'\n"


def page(body="", front=""):
    return f"---\ntitle: High Tides\ndate: 2020-03-01\n{front}\n---\n{body}"


@pytest.mark.parametrize(
    ("config", "name", "front", "address"),
    [
        ("", "post/My Tides.md", "", "post/my-tides/"),
        ("", "post/a/index.md", "slug: b", "post/b/"),
        ("", "post/_index.md", "", "post/"),
        ("", "post/a.md", "url: /x.html", "x.html"),
        ("uglyURLs = true", "post/a.md", "", "post/a.html"),
        ("disablePathToLower = true", "post/A.md", "", "post/A/"),
        ("permalinks.post = '/:year/:month/:slug/'", "post/a.md", "", "2020/03/high-tides/"),
        ("permalinks.page.post = '/:sections/:06/:filename'", "post/a.md", "", "post/20/a/"),
        ("frontmatter.date = [':filename']\npermalinks.p = ':year/:slug'", "p/2011-01-02-a.md", "", "2011/a/"),
        ("[languages.en]\n[languages.fr]", "a.fr.md", "", "fr/a/"),
        ("defaultContentLanguageInSubdir = true", "a.md", "", "en/a/"),
    ],
)
def test_the_address_of_a_page(write, config, name, front, address):
    write({"hugo.toml": CONFIG + config, f"content/{name}": page(front=front)})
    assert Scan().documents[f"content/{name}"].url == "https://site.example/" + address


def test_sections_terms_aliases_resources_and_static_files_are_there(write):
    links = (
        "[a](/post/) [b](/tags/sea-life/) [c](/old/) ![d](/post/b/p.png) ![e](/s.png) [f](/tags/none/) [g](/post/c/)"
    )
    write({"hugo.toml": CONFIG, "content/a.md": page(links), "static/s.png": "", "content/post/a/p.png": ""})
    write({"content/post/a/index.md": page(front="slug: b\ntags: [Sea Life]\naliases: [/old]")})
    write({"content/post/c.md": page(front="draft: true")})
    assert Scan().broken == ["/tags/none/", "/post/c/"]


def test_ref_finds_pages_by_path_or_by_name(write):
    names = ["b.md", "/post/b", "../about.md#tea", "about", "/post", "gone.md", "about.md#milk"]
    links = " ".join(f'[a]({{{{< ref "{name}" >}}}})' for name in names)
    write({"hugo.toml": CONFIG, "content/post/a.md": page(links), "content/post/b.md": page()})
    write({"content/about.md": page("## Tea")})
    assert Scan().broken == ['{{< ref "gone.md" >}}', '{{< ref "about.md#milk" >}}']


def test_figure_and_param_are_understood_and_highlight_is_code(write):
    body = '{{< figure src="/gone.png" >}}\n\n[a](/{{< param v >}}/)\n'
    body += "{{< highlight md >}}\n[b](/code/)\n{{< /highlight >}}"
    write({"hugo.toml": CONFIG + "params.v = 'v1'", "content/a.md": page(body)})
    assert Scan().broken == ["/gone.png", "/{{< param v >}}/"]


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ({}, "broken"),
        ({"layouts/_markup/render-link.html": "{{ .Page.GetPage .Destination }}"}, "ok"),
        ({"hugo.toml": CONFIG + "theme = 'absent'"}, "unverified"),
    ],
)
def test_a_link_to_a_markdown_file_needs_a_render_hook(write, more, verdict):
    write({"hugo.toml": CONFIG, "content/a.md": page("[a](b.md) [b](c.md)"), "content/b.md": page()} | more)
    assert [target.finding.verdict for _, target in Scan().links] == [verdict, "broken"]


def test_the_config_may_be_a_folder_with_a_file_for_each_language(write):
    write(
        {"config/_default/hugo.yaml": "baseURL: https://site.example/", "content/en/a.md": page("[a](/de/b/) [b](/b/)")}
    )
    write({f"config/_default/languages.{code}.toml": f"contentDir = 'content/{code}'" for code in ("en", "de")})
    write({"content/de/b.md": page()})
    scan = Scan()
    assert (scan.broken, scan.documents["content/de/b.md"].language) == (["/b/"], "de")


def test_the_type_of_heading_ids_is_obeyed(write):
    write({"hugo.toml": CONFIG + "markup.goldmark.parser.autoHeadingIDType = 'blackfriday'"})
    write({"content/a.md": page("## Let's go\n[a](#let-s-go) [b](#lets-go)")})
    assert Scan().broken == ["#lets-go"]


def test_a_shortcode_excuses_only_the_anchors_that_it_can_make(write):
    write({"hugo.toml": CONFIG, "layouts/shortcodes/term.html": '<dt id="term-{{ .Get 0 }}">'})
    write({"layouts/shortcodes/include.html": "{{ (site.GetPage (.Get 0)).RenderShortcodes }}"})
    body = '{{< term tide >}}\n{{% include "/part" %}}\n\n[a](#term-tide) [b](#ropes) [c](#knots)'
    write({"content/a.md": page(body), "content/part.md": page("## Ropes")})
    scan = Scan()
    assert (scan.unverified, scan.ok, scan.broken) == (["#term-tide"], ["#ropes"], ["#knots"])


def test_the_hosts_redirects_count_but_not_for_everything(write):
    rules = "".join(f"[[redirects]]\nfrom = '{old}'\nto = '/'\n" for old in ("/old/*", "/*/was", "/*"))
    write({"hugo.toml": CONFIG, "netlify.toml": rules, "content/a.md": page("[a](/old/x) [b](/de/was/) [c](/gone/)")})
    assert Scan().broken == ["/gone/"]


def test_other_programs_configs_are_not_hugos(write):
    write({"config.toml": "base_url = 'https://zola.example'", "content/a.md": "", "themes/a/b.md": ""})
    assert "Hugo" not in Scan().notes


def test_what_only_netlify_forgives_is_unverified_there(write):
    write({"hugo.toml": CONFIG, "netlify.toml": "", "content/a.md": page("[a](/A/)")})
    assert Scan().unverified == ["/A/"]


def test_a_page_that_is_only_a_link_may_be_redirected(write):
    write({"hugo.toml": "", "content/a.md": "[a](/api/) [b](/no/)"})
    write(
        {"content/api.md": "---\nbuild: {render: link}\n---\n", "content/no.md": "---\nbuild: {render: never}\n---\n"}
    )
    found = Scan()
    assert (found.unverified, found.broken) == (["/api/"], ["/no/"])


def test_a_ref_is_unescaped(write):
    write({"hugo.toml": "", "content/a b.md": '[a]({{< ref "a%20b.md" >}})'})
    assert len(Scan().ok) == 1


def test_a_template_in_markdown_has_no_links_in_its_actions(write):
    write({"hugo.toml": "", "layouts/shortcodes/a.md": '{{ printf "[a](%s)" $url }} [b](/gone/)'})
    assert Scan().broken == ["/gone/"]


def test_a_taxonomy_has_a_permalink_of_its_own(write):
    config = CONFIG + "permalinks.taxonomy.tags = '/by-tag'\npermalinks.term.tags = '/tag/:slug'"
    links = "[a](/by-tag/) [b](/tag/sea/) [c](/tag/high-tides/) [d](/tags/)"
    write({"hugo.toml": config, "content/a.md": page(links, "tags: [sea]"), "content/tags/b/_index.md": page()})
    assert Scan().broken == ["/tags/"]
