import json

import pytest

from tests.support.documents import Scan
from tests.support.fixing import fix, text_of


def site(config="", **plugins):
    versions = {f"hexo-{name.replace('_', '-')}": version for name, version in plugins.items()}
    manifest = {"hexo": {}, "dependencies": {"hexo-renderer-marked": "^7.0.0", **versions}}
    return {"_config.yml": f"url: https://blog.example\n{config}", "package.json": json.dumps(manifest)}


@pytest.mark.parametrize(
    ("config", "name", "front", "route"),
    [
        ("", "Tides", "date: 2020-03-15 10:00:00", "2020/03/15/Tides/"),
        ("new_post_name: :year-:month-:day-:title.md", "2020-03-05-tides", "title: x", "2020/03/05/tides/"),
        ("permalink: :category/:name.html", "a/tides", "categories: [Sea, Low Tide]", "Sea/Low-Tide/tides.html"),
        ("permalink: p/:abbrlink/", "tides", "abbrlink: 4a17b156", "p/4a17b156/"),
        ("permalink: :i_month/:post_title/", "a", "date: 2020/3/5\ntitle: Maré Baixa", "3/mare-baixa/"),
        ("", "tides", "permalink: far/", "far/"),
    ],
)
@pytest.mark.parametrize("opening", ["---\n", ""])
def test_a_post_is_where_permalink_says(write, config, name, front, route, opening):
    write(site(config) | {f"source/_posts/{name}.md": f"{opening}{front}\n---\n"})
    assert Scan().documents[f"source/_posts/{name}.md"].url == f"https://blog.example/{route}"


def test_an_address_that_depends_on_the_build_is_unverified(write):
    write(site("timezone: Asia/Shanghai") | {"source/_posts/a.md": "---\ndate: 2020-03-15 02:00:00\n---\n"})
    write(
        {"source/_posts/undated.md": "[a](/2020/03/14/a/) [b](/2020/03/13/a/) [c](/2021/01/01/undated/) [d](/tags/x/)"}
    )
    scan = Scan()
    assert (scan.broken, len(scan.unverified)) == (["/2020/03/13/a/"], 3)


def test_other_files_keep_their_path_unless_they_are_hidden_or_drafts(write):
    links = "[a](b.html) [b](b.md) [c](/css/a.css) [d](/_data/x.yml) [e](/raw/c.md) [f](/2020/01/01/d/)"
    write(site("skip_render: raw/**") | {"source/a.md": links, "source/b.md": "", "source/css/a.styl": ""})
    write({"source/_data/x.yml": "", "source/raw/c.md": "", "source/_drafts/d.md": "---\ndate: 2020-01-01\n---\n"})
    assert Scan().broken == ["b.md", "/_data/x.yml", "/2020/01/01/d/"]


def test_tags_name_posts_and_assets(write):
    text = """{% post_link tides#Low-Tide %} {% post_link 'High water' text %} {% post_link gone %}
{% asset_img wide boat.png A boat %} {% asset_img oar.png %} `{% post_link code %}`
{% raw %}{% post_link raw %}{% endraw %}"""
    write(site("post_asset_folder: true") | {"source/_posts/a.md": text, "source/_posts/a/boat.png": ""})
    write({"source/_posts/tides.md": "---\ntitle: High water\n---\n## Low Tide\n"})
    scan = Scan()
    assert (scan.broken, scan.ok) == (["gone", "oar.png"], ["tides#Low-Tide", "High water", "boat.png"])


@pytest.mark.parametrize(("version", "broken"), [("^7.0.0", "boat.png"), ("^2.0.0", "log/boat.png")])
def test_the_renderer_s_version_decides_where_an_image_starts(write, version, broken):
    write(site(renderer_marked=version) | {"source/log/a.md": "![a](boat.png) ![b](log/boat.png)"})
    write({"source/log/boat.png": ""})
    assert Scan().broken == [broken]


def test_an_old_renderer_leaves_entities_in_anchors(write):
    write(site(renderer_marked="^0.3.2") | {"source/a.md": "## The `<a>` Tag\n[a](#The-lt-a-gt-Tag) [b](#the-a-tag)"})
    assert Scan().broken == ["#the-a-tag"]


def test_scaffolds_are_no_pages_and_the_site_is_not_jekyll_s(write):
    write(site() | {"scaffolds/post.md": "---\ntitle: {{ title }}\n---\n", "source/a.md": ""})
    scan = Scan()
    assert (scan.problems, "Jekyll" in scan.notes) == ([], False)


def test_the_theme_s_menu_is_checked_but_not_its_submenus(write):
    menu = "menu:\n  a: /about/ || fa-user\n  b: '/gone/'\n  c:\n    d: /inner.html\n"
    write(site("theme: next\nroot: /blog/") | {"_config.next.yml": menu, "source/about/index.md": ""})
    scan = Scan()
    assert (scan.ok, scan.broken) == (["/about/"], ["/gone/"])


def test_fix_keeps_each_spelling(write):
    write(site() | {"source/_posts/sea/low-tide.md": "---\ndate: 2020-03-15\n---\n## At Noon\n"})
    write({"source/a.md": "{% post_link low-tide The tide %} [a](/2020/03/15/sea/low-tide/#at-noon)"})
    fix("--write")
    assert text_of("source/a.md") == "{% post_link sea/low-tide The tide %} [a](/2020/03/15/sea/low-tide/#At-Noon)"


def test_fix_never_writes_an_address_that_is_known_only_in_part(write):
    write(site() | {"source/_posts/low-tide.md": "", "source/a.md": "[a](/low-tide/)"})
    fix("--write")
    assert text_of("source/a.md") == "[a](/low-tide/)"
