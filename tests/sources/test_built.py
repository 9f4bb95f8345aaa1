import pytest

from tests.support.documents import Scan, make_checkout
from tests.support.fixing import plan


def links(*destinations):
    return "".join(f'<a href="{destination}">x</a>' for destination in destinations)


def test_a_link_leads_where_a_static_server_would_take_it(write):
    fine = ["/", "about", "about.html?a#b", "guide", "guide/#s", "/../about", "guide\\index.html", "guide//", "ab\nout"]
    gone = ["about/", "about.html/", "img/", "About", "guide#t", "/site/about"]
    write({"site/index.html": links(*fine, *gone), "site/about.html": "<p id=b>", "site/guide/index.html": "<p id=s>"})
    write({"site/img/a.png": ""})
    found = Scan("site")
    assert (found.ok, found.broken) == (fine, gone)
    assert found.targets["img/"].finding.detail == "The folder site/img has no index.html."
    assert "built site, where / is site" in found.notes


@pytest.mark.parametrize("base", ["/s/", "../s/page.html", "../s/x/.."])
def test_a_base_element_moves_relative_links(write, base):
    write({"a/index.html": f"<base href={base}>" + links("p.png", "q.png", "/a/q.png"), "s/p.png": "", "a/q.png": ""})
    assert Scan().broken == ["q.png"]


def test_a_base_on_the_web_makes_web_links(write):
    write({"index.html": "<base href=http://h.example/a/>" + links("b", "/c", "#d", "//cdn.example/e")})
    assert Scan().web == ["http://h.example/a/b", "http://h.example/c", "http://h.example/a/#d", "http://cdn.example/e"]


def test_a_site_under_a_path_shares_its_host(write):
    site = "https://h.example/docs/"
    write({"a/index.html": links("/docs/a/", f"{site}a", f"{site}gone", "/blog/?p=1#c", "../../up")})
    write({"sitemap.xml": f"<urlset><url><loc>{site}lost/</loc></url></urlset>"})
    found = Scan(base_url=site)
    assert found.broken == [f"{site}gone", f"{site}lost/"]
    assert found.web == ["https://h.example/blog/?p=1#c", "https://h.example/up"]
    assert found.documents["a/index.html"].url == f"{site}a/"


def test_redirect_rules_count_if_they_lead_somewhere(write):
    rules = "\ufeff# Moved\r\n/old /older 301 # why\r\n/older /\r\n/blog/* /:splat\r\n/u/:id /\r\n/dead /nowhere\r\n"
    fine, gone = ["/old/", "blog", "/blog/a/b", "/u/1"], ["/blog/a/c", "/u/1/2", "/dead", "/loop", "/other"]
    write({"index.html": links(*fine, *gone), "_redirects": rules + "/loop /loop\n/* /404.html 404", "a/b.html": ""})
    found = Scan()
    assert (found.ok, found.broken) == (fine, gone)


def test_part_of_a_site_can_link_to_the_rest(write):
    write({"site/index.html": "", "site/a/b.html": links("../index.html", "/a/b.html", "/gone")})
    assert Scan("site/a", root_dir="site").broken == ["/gone"]
    assert Scan("site/a/b.html").broken == ["/gone"]
    assert Scan("site/a").ok == ["../index.html"]


def test_anchors_that_a_script_or_a_redirect_may_bring_are_unverified(write):
    write({"app.html": "<div id=root></div><script src=//h.example/a.js></script>", "b.html": "<p>Text"})
    write({"old.html": "<meta http-equiv=refresh content='5;url=b.html'>"})
    write({"index.html": links("app.html#a", "old.html#a", "b.html#/route", "b.html#:~:text=a", "b.html#a")})
    found = Scan()
    assert (found.unverified, found.broken) == (["app.html#a", "old.html#a"], ["b.html#a"])


def test_a_refresh_is_followed_in_pages_that_are_not_among_the_inputs(write):
    stubs = {"old": "b.html", "astray": "gone.html", "away": "https://h.example/", "self": "self.html"}
    write({f"{name}.html": f"<meta http-equiv=refresh content='0;url={to}'>" for name, to in stubs.items()})
    write({"js.html": "<meta http-equiv=refresh content='0;url=b.html'><script>map(location.hash)</script>"})
    write({"index.html": links(*(f"{name}.html" for name in stubs), "js.html#a"), "b.html": "<p>Text"})
    found = Scan("index.html")
    assert (found.unverified, found.broken) == (["js.html#a"], ["astray.html"])


def test_pages_in_a_checkout_may_be_templates_or_have_a_root_of_their_own(write):
    write({"app/templates/a.html": links("/login"), "public/index.html": links("/a.css", "/gone"), "public/a.css": ""})
    make_checkout()
    found = Scan()
    assert (found.unverified, found.broken) == (["/login", "/a.css"], ["/gone"])


def test_the_project_setting_overrules_the_format(write):
    write({"a.html": links("img/"), "b.md": "[x](img)", "img/c.png": ""})
    assert Scan().broken == ["img/"]
    assert Scan(project="repository").broken == []
    assert Scan(project="site").broken == ["img/", "img"]


def test_a_stylesheet_may_import_packages_and_aliases(write):
    imports = ["tailwindcss", "reset.css", "ui/dist/a.css", "~ui/a.css", "@scope/ui", "./b", "gone.css", "./reset.css"]
    write({"package.json": '{"devDependencies": {"reset.css": "1", "ui": "2"}}', "src/b.css": ""})
    write({"src/a.css": "".join(f'@import "{name}";' for name in imports), "src/z.html": links("tailwindcss")})
    found = Scan()
    assert (found.unverified, found.broken) == (imports[:6], ["gone.css", "./reset.css", "tailwindcss"])


def test_without_a_package_a_stylesheet_names_files(write):
    write({"a.css": "a { background: url(@2x/a.png), url(logo) }"})
    assert Scan().broken == ["@2x/a.png", "logo"]


def test_a_page_of_an_app_may_load_what_its_build_supplies(write):
    make_checkout()
    page = links("/logo.svg", "node_modules/a/a.js", "dist/a.js", "/gone.svg")
    write({".gitignore": "node_modules\ndist\n", "app/package.json": "{}", "app/public/logo.svg": ""})
    write({"app/index.html": page, "app/dist/index.html": links("a.js", "/logo.svg")})
    assert Scan().broken == ["/gone.svg"]
    assert Scan("app/dist").broken == ["a.js", "/logo.svg"]


def test_a_static_page_of_another_generator_may_link_to_what_that_makes(write):
    make_checkout()
    write({"astro.config.mjs": "", "public/a.html": links("/guide/"), "built/a.html": links("/gone/")})
    found = Scan()
    assert (found.unverified, found.broken) == (["/guide/"], ["/gone/"])


@pytest.mark.parametrize(
    ("config", "text", "is_copied"),
    [
        ("webpack.config.js", "plugins: [new HtmlWebpackPlugin({template: './src/page.html'})]", True),
        ("config/webpack.base.js", "new HtmlWebpackPlugin({template: path.join(root, 'src', 'page.html')})", True),
        ("webpack.config.js", "new CopyPlugin({patterns: [{from: 'src/*.html', to: '[name][ext]'}]})", True),
        ("rollup.config.mjs", "copy({targets: [{src: 'src/page.html', dest: 'dist'}]})", True),
        ("gulpfile.js", "gulp.src(['src/**/*.{html,txt}']).pipe(gulp.dest('dist'))", True),
        ("package.json", '{"scripts": {"build": "esbuild src/a.ts && cp src/page.html dist/"}}', True),
        ("webpack.config.js", "entry: './src/index.js', plugins: [new Html({template: 'src/other.html'})]", False),
    ],
)
def test_a_page_that_a_bundler_copies_is_neither_judged_nor_mended_where_it_lies(write, config, text, is_copied):
    make_checkout()
    write({"package.json": "{}", config: text, "src/page.html": '<img src="img/boat.png">', "img/boat.png": ""})
    assert Scan().unverified == ["img/boat.png"] * is_copied
    assert len(plan()["changes"]) == (not is_copied)
