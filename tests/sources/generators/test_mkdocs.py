from tests.support.documents import Scan, make_checkout

CONFIG = "site_name: x\nsite_url: https://docs.example/\n"


def test_a_link_to_a_file_starts_from_the_source_and_any_other_from_the_address(write):
    links = "[a](../index.md) [b](../../) [c](../other/) [d](other/) ![e](../img/a.png) ![f](../../img/a.png) [g](x.md)"
    write({"mkdocs.yml": CONFIG, "docs/index.md": "", "docs/guide/use.md": links, "docs/guide/other.md": ""})
    write({"docs/img/a.png": ""})
    assert Scan().broken == ["other/", "x.md"]


def test_raw_html_is_not_rewritten(write):
    write(
        {"mkdocs.yml": CONFIG, "docs/a.png": "", "docs/use.md": '![](a.png)\n\n<img src="a.png"> <img src="../a.png">'}
    )
    assert [(found.line, target.finding.verdict) for found, target in Scan().links] == [
        (1, "ok"),
        (3, "broken"),
        (3, "ok"),
    ]


def test_pages_are_html_files_without_directory_urls(write):
    write({"mkdocs.yml": CONFIG + "use_directory_urls: false", "docs/a.md": "[a](b.html) [b](../b/)", "docs/b.md": ""})
    scan = Scan()
    assert scan.broken == ["../b/"]
    assert scan.documents["docs/a.md"].url == "https://docs.example/a.html"


def test_headings_get_the_ids_of_python_markdown(write):
    page = "# Über C++ & Go\n## Tea\n## Tea\n#Tight\n## Own {#mine}\n## Styled { .big }\n## One { id='1.0' }\n"
    links = "[a](#uber-c-go) [b](#tea_1) [c](#tight) [d](#mine) [e](#styled) [f](#tea-1) [g](#own) [h](#1.0)"
    write({"mkdocs.yml": CONFIG + "markdown_extensions: [attr_list]", "docs/a.md": page + links})
    assert Scan().broken == ["#tea-1", "#own"]


def test_a_slug_function_is_read_from_its_yaml_tag(write):
    slugify = "slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}"
    write({"mkdocs.yml": f"site_name: !ENV [NAME, x]\nmarkdown_extensions:\n- toc:\n    {slugify}\n"})
    write({"docs/a.md": "# Über & Go\n[a](#über--go) [b](#uber-go)"})
    scan = Scan()
    assert (scan.broken, scan.problems) == (["#uber-go"], [])


def test_what_is_indented_under_an_admonition_or_a_tab_is_prose(write):
    page = '!!! note\n\n    [a](a.md)\n\n    === "Tab"\n\n        [b](b.md)\n\n'
    page += "            [code](c.md)\n\nText\n\n    [code](d.md)\n"
    write({"mkdocs.yml": CONFIG, "docs/index.md": page})
    assert [(found.written, found.line, found.column) for found, _ in Scan().links] == [("a.md", 3, 5), ("b.md", 7, 9)]


def test_a_destination_may_hold_a_space(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "[a](my page.md) [b](no page.md)", "docs/my page.md": ""})
    assert Scan().broken == ["no page.md"]


def test_files_outside_the_docs_folder_or_excluded_are_not_published(write):
    make_checkout()
    write({"mkdocs.yml": CONFIG + "exclude_docs: secret.md", "LICENSE.txt": "", "README.md": "[a](docs/a.md)"})
    write({"docs/a.md": "[a](../README.md) [b](../LICENSE.txt) [c](secret.md)", "docs/secret.md": ""})
    assert Scan().broken == ["../README.md", "../LICENSE.txt", "secret.md"]


def test_snippets_bring_headings(write):
    write({"mkdocs.yml": CONFIG, "NEWS.md": "## Tides", "docs/a.md": '--8<-- "NEWS.md"\n\n[a](#tides) [b](#winds)'})
    assert Scan().broken == ["#winds"]


def test_only_pages_that_a_plugin_fills_in_have_unverified_anchors(write):
    write({"mkdocs.yml": CONFIG, "docs/api.md": "::: pkg.mod\n", "docs/a.md": "[a](api.md#pkg.mod.f) [b](#pkg.mod.f)"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["api.md#pkg.mod.f"], ["#pkg.mod.f"])
    assert "check the built site" in scan.targets["api.md#pkg.mod.f"].finding.detail


def test_redirects_and_blog_posts_have_addresses(write):
    write({"mkdocs.yml": CONFIG + "plugins:\n- blog\n- redirects: {redirect_maps: {old.md: a.md}}\n"})
    write({"docs/blog/posts/p.md": "---\ndate: 2020-03-01\n---\n# High Tides"})
    write({"docs/a.md": "[a](/old/) [b](/blog/2020/03/01/high-tides/) [c](/blog/2020/03/02/high-tides/)"})
    assert Scan().broken == ["/blog/2020/03/02/high-tides/"]


def test_translations_fall_back_to_the_default_language(write):
    languages = "[{locale: en, default: true}, {locale: fr}]"
    write({"mkdocs.yml": CONFIG + f"plugins:\n- i18n: {{languages: {languages}}}", "docs/b.en.md": ""})
    write({"docs/a.fr.md": "[a](b.md) [b](c.md)"})
    scan = Scan()
    assert scan.broken == ["c.md"]
    assert (scan.documents["docs/a.fr.md"].url, scan.documents["docs/a.fr.md"].language) == (
        "https://docs.example/fr/a/",
        "fr",
    )


def test_other_versions_of_the_site_are_on_the_web(write):
    write({"mkdocs.yml": CONFIG + "plugins: [mike]", "docs/a.md": "<https://docs.example/1.2/a/>"})
    assert Scan().web == ["https://docs.example/1.2/a/"]


def test_a_config_inherits(write):
    write({"base.yml": "docs_dir: manual", "mkdocs.yml": CONFIG + "INHERIT: base.yml", "manual/a.md": "[a](../a/)"})
    assert Scan().ok == ["../a/"]


def test_the_pages_that_the_nav_names_are_checked(write):
    nav = "nav:\n- a.md\n- Guide:\n  - Old: gone.md\n  - Far: https://h.example/a.md\nextra: {a: b.md}\n"
    write({"mkdocs.yml": CONFIG + nav, "docs/a.md": ""})
    found = [(link.source, link.line, link.written, target.finding.verdict) for link, target in Scan().links]
    assert found == [("mkdocs.yml", 4, "a.md", "ok"), ("mkdocs.yml", 6, "gone.md", "broken")]
    assert Scan("docs").links == Scan(exclude_paths=("*.yml",)).links == []


def test_zensical_follows_the_rules_of_mkdocs(write):
    config = "[project]\nnav = ['index.md']\n[project.markdown_extensions.pymdownx.snippets]\nbase_path = 'parts'\n"
    write({"zensical.toml": config, "parts/a.txt": "## A"})
    write({"docs/index.md": '## A\n--8<-- "a.txt"\n\n[a](#a_1) [b](#a-1)'})
    found = Scan()
    assert (found.ok, found.broken, found.problems) == (["#a_1"], ["#a-1"], [])


def test_an_attribute_without_a_value_is_no_part_of_a_headings_id(write):
    text = "## Tea {: hot}\n\n[a](#tea) [b](#tea-hot)"
    write({"mkdocs.yml": "markdown_extensions: [attr_list]", "docs/index.md": text})
    assert Scan().broken == ["#tea-hot"]


def test_the_config_of_properdocs_is_one_of_mkdocs(write):
    write({"properdocs.yml": "site_name: x", "docs/index.md": "## A & B\n\n[a](#a-b) [b](#a--b)"})
    assert Scan().broken == ["#a--b"]
