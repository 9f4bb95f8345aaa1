import os

from mendlink.model import Reason
from tests.support.documents import Scan, make_checkout


def links(*destinations):
    return " ".join(f"[x](<{destination}>)" for destination in destinations)


def test_files_and_folders_are_found_from_the_document_and_from_the_top(write):
    fine = ["b.md", "./b.md?plain=1", "../src", "../src/", "/src/m%20n.c#L2-L4", "/", "..", "?x"]
    gone = ["B.md", "b", "../SRC/m n.c", "/b.md", "www.h.example", "a%00b"]
    write({"docs/a.md": links(*fine, *gone), "docs/b.md": "", "src/m n.c": ""})
    make_checkout()
    found = Scan("docs")
    assert (found.ok, found.broken) == (fine, gone)
    assert found.targets["B.md"].finding.detail == "There is no docs/B.md, only docs/b.md, and letter case matters."
    assert "repository" in found.notes


def test_anchors_are_looked_for_in_files_that_are_not_among_the_inputs(write):
    fine = ["#é", "#%C3%A9", "#user-content-é", "#top", "#", "lib#use", "lib/#readme", "b.rst#uber-c", "c.pdf#page=2"]
    gone = ["#É", "lib#us", "b.rst#c", "d.html#heading"]
    write({"a.md": "# É\n" + links(*fine, *gone), "lib/README.md": "# Use", "b.rst": "Über C\n======\n"})
    write({"c.pdf": "", "d.html": "<h1>Heading</h1>"})
    found = Scan("a.md")
    assert (found.ok, found.broken) == (fine, gone)
    assert Scan("a.md", anchors=False).broken == []


def test_a_link_into_the_same_document_is_not_shared_with_its_neighbours(write):
    write({"a.md": "# A\n# C\n" + links("#a", "#c", "?x#a", "?x#c"), "b.md": "# B\n" + links("#b", "#a", "?x#a")})
    assert Scan().broken == ["#a", "?x#a"]


def test_spellings_of_one_link_have_one_target(write):
    write(
        {
            "a.md": links("d/b.md#é", "/d/../d/%62.md#%C3%A9", "gone", "./gone"),
            "d/b.md": "# É\n" + links("#é", "../gone"),
        }
    )
    assert len({target for _, target in Scan().links}) == 2


def test_what_only_the_forge_has_is_unverified(write):
    unknown = ["../../issues", "../repo/a.md", "/../x", "vendor/lib/README.md"]
    write({"repo/a.md": links(*unknown), "repo/.gitmodules": '[submodule "lib"]\n\tpath = vendor/lib\n'})
    os.makedirs("repo/vendor/lib")
    make_checkout("repo")
    assert Scan("repo").unverified == unknown


def test_without_git_a_folder_may_be_part_of_the_working_folder(write):
    write({"docs/a.md": links("../README.md", "/README.md", "/a.md", "../gone.md", "../../issues"), "README.md": ""})
    found = Scan("docs")
    assert (found.broken, found.unverified) == (["../gone.md"], ["../../issues"])


def test_routes_of_a_generator_without_rules_are_unverified(write):
    write(
        {"docs/.vitepress/config.ts": "", "docs/a.md": links("/guide/", "b", "b.md", "b.png"), "README.md": links("b")}
    )
    make_checkout()
    found = Scan()
    assert (found.unverified, found.broken) == (["/guide/", "b"], ["b", "b.md", "b.png"])
    assert "VitePress" in found.targets["/guide/"].finding.detail


def test_links_to_the_sites_own_address_are_local(write):
    site = "https://h.example/docs"
    write({"a.md": links(f"{site}/b/#c", "http://h.example/docs/b.html", f"{site}/gone", f"{site}2"), "b.md": "# C"})
    found = Scan(base_url=site)
    assert (len(found.ok), found.broken, found.web) == (2, [f"{site}/gone"], [f"{site}2"])


def test_placeholders_other_schemes_and_ignored_links_are_skipped(write):
    write({"a.md": links("{{url}}/a", "#${id}", "tel:1") + "\n\n<!-- mendlink: ignore-next-line -->\n" + links("gone")})
    reasons = [target.finding.reason for _, target in Scan().links]
    assert reasons == [Reason.PLACEHOLDER, Reason.PLACEHOLDER, Reason.OTHER_SCHEME, Reason.IGNORED]


def test_fragments_that_never_fail_on_the_web_never_fail_in_a_file(write):
    write({"a.md": "[a](#lines-3:5) [b](#a[0]=1) [c](#lines)"})
    assert Scan().broken == ["#lines"]


def test_a_template_for_pull_requests_links_from_the_address_of_one(write):
    make_checkout()
    write({".github/PULL_REQUEST_TEMPLATE.md": "[a](../blob/main/a.md) [b](../b.md)", ".github/c.md": "[c](../blob/c)"})
    assert Scan().broken == ["../b.md", "../blob/c"]


def test_another_generator_has_its_own_root_and_slugs(write):
    make_checkout()
    write({"docs/.vitepress/config.ts": "", "docs/guide/b.md": "## server.port"})
    write({"docs/guide/a.md": "[a](/guide/b.md) [b](/guide/b.md#server-port) [c](b.md#host) [d](/guide/c.md)"})
    found = Scan()
    assert (found.ok, found.broken) == (["/guide/b.md"], ["b.md#host", "/guide/c.md"])


def test_docsify_starts_every_link_at_its_top(write):
    write({"docs/_sidebar.md": "", "docs/guide/a.md": "[a](guide/a.md) [b](guide/b.md)"})
    assert Scan().broken == ["guide/b.md"]


def test_the_first_docusaurus_keeps_its_config_beside_the_docs(write):
    write({"website/siteConfig.js": "", "docs/a.md": "[a](/docs/b) [b](b.md)"})
    assert Scan().broken == ["b.md"]


def test_github_pages_without_a_config_serves_pages_without_their_endings(write):
    write({"go/a.md": "[a](a) [b](a.html) [c](c)"})
    assert Scan().broken == ["a", "a.html", "c"]
    write({"CNAME": "docs.example"})
    assert Scan().broken == ["c"]


def test_a_file_that_a_site_may_show_can_link_to_its_pages(write):
    write({"docusaurus.config.js": "export default {title: 'x'}", "docs/use.md": ""})
    write({"data/part.md": "[a](/docs/use) [b](/docs/gone)", "data/README.md": "[c](/docs/use?)"})
    assert sorted(Scan().broken) == ["/docs/gone", "/docs/use?"]


def test_links_of_a_page_with_a_title_in_front_matter_may_be_addresses(write):
    make_checkout()
    addresses = ["../../img/a.png", "../b/", "b.html"]
    text = links(*addresses, "../../img/gone.png", "gone.md")
    write({"docs/guide/a.md": "---\ntitle: A\n---\n" + text, "docs/guide/b.md": text, "docs/img/a.png": ""})
    scan = Scan()
    assert scan.unverified == addresses
    assert scan.broken == ["../../img/gone.png", "gone.md", *addresses, "../../img/gone.png", "gone.md"]


def test_a_relative_link_may_reach_the_static_files_of_another_generator(write):
    make_checkout()
    write({"next.config.ts": "", "public/img/a.png": "", "posts/x/a.md": links("../../img/a.png", "../../img/b.png")})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["../../img/a.png"], ["../../img/b.png"])


def test_a_page_with_a_title_in_front_matter_may_link_from_the_root_of_its_site(write):
    make_checkout()
    write({"spec/a.md": "---\ntitle: A\n---\n" + links("/about/", "/gone/", "/gone.md")})
    assert Scan().broken == ["/gone.md"]
    write({"www/_config.yml": "title: x", "www/about/index.html": ""})
    assert Scan().broken == ["/gone/", "/gone.md"]


def test_a_page_with_a_title_in_front_matter_may_use_static_files_and_other_slugs(write):
    make_checkout()
    text = "---\ntitle: A\n---\n## a_b\n" + links("/a.png", "#a-b", "/v-2.0/", "/b.png", "#c")
    write({"content/a.md": text, "static/a.png": ""})
    assert Scan().broken == ["/b.png", "#c"]


def test_vendored_packages_are_not_read(write):
    write({"vendor/modules.txt": "", "vendor/x/README.md": links("doc.md"), "docs/vendor/a.md": links("gone.md")})
    assert Scan().broken == ["gone.md"]


def test_from_a_subfolder_the_root_is_called_the_top_of_the_repository(write, monkeypatch):
    write({"docs/a.md": "[b](/b.md)", "b.md": ""})
    make_checkout()
    monkeypatch.chdir("docs")
    assert "where / is the top of the repository." in Scan().notes
