"""`check` and `fix` on a real WordPress, by the real command."""

import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.wayback import Wayback
from tests.support.web import page

BUTTON = '<!-- wp:button {"url":"URL"} -->\n<div><a href="URL">Карты</a></div>\n<!-- /wp:button -->'
CLASSIC = 'Первая строка 潮汐 🌊\r\n\r\n<a href="URL">charts</a> C:\\maps\r\nURL\r\n[audio src="URL"]'


@pytest.fixture
def blog(wordpress, web, monkeypatch):
    """`blog.old` is a dead link, which the arguments `blog.fix` replace with `blog.new`."""
    elsewhere = web.host({"/new": page("Charts")})
    wordpress.old, wordpress.new = elsewhere.url("/old"), elsewhere.url("/new")
    wordpress.fix = ["fix", wordpress.source, "--moved", wordpress.old, wordpress.new]
    settings = {"WORDPRESS_AUTH": wordpress.auth(), "ARCHIVE": "false", "SEARCH_SITES": "false", "CACHE": "false"}
    for name, value in (settings | {"HOST_INTERVAL": "0", "SOFT_404": "false"}).items():
        monkeypatch.setenv(f"MENDLINK_{name}", value)
    return wordpress


def add_dead(blog, count):
    return [blog.add(f'<a href="{blog.old}">{n}</a>', f"Post {n}") for n in range(count)]


def mended(blog, posts):
    return {id: row | {"post_content": row["post_content"].replace(blog.old, blog.new)} for id, row in posts.items()}


def is_save_of(post, request):
    return request.method == "POST" and f"/posts/{post}?" in request.path and b"content" in request.body


def test_each_report_names_a_findings_post_and_its_edit_screen(blog, cli):
    post = blog.add('<a href="/gone/">gone</a>', "Tides <script>")
    blog.comment(post, "Hello", comment_author_url=f"{blog.url}ann/")
    screen = f"{blog.url}wp-admin/post.php?post={post}&action=edit"

    done = cli("check", blog.source, "-o", "r.json", "-o", "r.csv", "-o", "r.md", "-o", "r.html")

    assert done.returncode == 1
    assert f"Edit “Tides”: {screen}" in done.stdout
    assert "mendlink fix wordpress:" in done.stdout
    places = [link["occurrences"][0] for link in json.loads(Path("r.json").read_text())["links"]]
    assert [(at["title"], at["line"]) for at in places] == [("Tides", 1), ("Comment by Ann", 0)]
    assert (places[0]["source"], places[0]["edit_url"]) == (f"{blog.url}tides/", screen)
    with open("r.csv", encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["edit_url"] == screen
    assert screen in Path("r.md").read_text()
    assert screen in Path("r.html").read_text()


def test_a_crawl_of_a_wordpress_hints_at_its_source(blog, cli):
    blog.folder = "/notes"
    done = cli("check", blog.url, "--depth", "0", "--only", "internal", "--include", "nothing")
    assert f"hint: This is a WordPress site. `mendlink check {blog.source}`" in done.stdout


def test_the_sites_own_links_are_not_answered_from_the_cache(blog, cli, monkeypatch):
    monkeypatch.setenv("MENDLINK_CACHE", "true")
    blog.add('<a href="/crew/">crew</a>')
    crew = blog.add("", "Crew")
    assert cli("check", blog.source).returncode == 0
    blog.delete(crew)
    assert cli("check", blog.source).returncode == 1


@pytest.mark.parametrize("revisions", ["true", "false"])
def test_a_preview_changes_nothing_and_a_write_only_links_and_undo_takes_it_back(blog, cli, revisions):
    blog.plugin = f"define('WP_POST_REVISIONS', {revisions});"
    for content, kind in (CLASSIC, "post"), (BUTTON, "page"):
        blog.add(content.replace("URL", blog.old), kind, author="author", post_type=kind)
    before = blog.posts()

    preview = cli(*blog.fix)
    assert f'+<!-- wp:button {{"url":"{blog.new}"}} -->' in preview.stdout
    assert "Can mend 4 links in 2 posts" in preview.stderr
    assert "pingbacks" in preview.stderr
    assert {request.method for request in blog.host.seen} <= {"GET", "HEAD"}

    assert cli(*blog.fix, "--write").returncode == 0
    assert blog.posts() == mended(blog, before)

    assert "Nothing needs mending" in cli(*blog.fix, "--write").stderr
    assert "Restored 2 posts" in cli("fix", "--undo", blog.source).stderr
    assert blog.posts() == before
    assert "nothing to undo" in cli("fix", "--undo", blog.source).stderr


def test_a_link_to_a_page_with_a_new_slug_is_mended_by_its_title(blog, cli):
    blog.add('<h2 id="cook">Cook</h2>', "Our crew", post_type="page", post_name="team")
    blog.add("", "Boats", post_type="page", post_name="fleet")
    links = ["/our-crew/", f"{blog.url}our-crew/#cook", "/our-crew/#mate"]
    post = blog.add("".join(f'<a href="{link}">Our crew</a>' for link in links) + '<a href="/boats/">Click</a>')
    done = json.loads(cli("fix", blog.source, "--write", "--format", "json").stdout)
    assert [change["new"] for change in done["changes"]] == ["/team/", f"{blog.url}team/#cook"]
    assert [(left["written"], left["candidates"]) for left in done["left"]] == [(links[2], ["/team/"]), ("/boats/", [])]
    assert blog.content(post).count("/team/") == 2


def test_a_link_gets_the_archived_copy_from_its_posts_date(blog, cli, web, monkeypatch):
    monkeypatch.setenv("MENDLINK_ARCHIVE", "true")
    archive = Wayback(web)
    copies = [archive.add(blog.old, f"{year}0601") for year in (2008, 2019)]
    posts = [blog.add(BUTTON.replace("URL", blog.old), post_date=f"{year}-01-01 10:00:00") for year in (2008, 2019)]
    assert cli("fix", blog.source, "--write", *archive.flags).returncode == 0
    assert list(map(blog.content, posts)) == [BUTTON.replace("URL", copy) for copy in copies]


def test_a_link_that_may_still_work_is_not_touched(blog, cli, web):
    flaky = web.host(otherwise=503).url("/old")
    blog.add(flaky)
    done = cli("fix", blog.source, "--write", "--moved", flaky, blog.new, "--retries", "0")
    assert "may still work" in done.stderr
    assert blog.content(1) == flaky


def test_an_author_mends_only_own_posts_that_would_keep_their_markup(blog, cli, monkeypatch):
    monkeypatch.setenv("MENDLINK_WORDPRESS_AUTH", blog.auth("author"))
    link = f'<a href="{blog.old}">charts</a>'
    plain = blog.add(link, author="author")
    blog.add(link + "<iframe></iframe>", author="author")
    blog.add(link)
    before = blog.posts()
    done = cli(*blog.fix, "--write")
    assert blog.posts() == before | {plain: mended(blog, before)[plain]}
    assert done.returncode == 1
    assert "may not save unfiltered HTML" in done.stderr
    assert "this account may not edit it" in done.stderr


def test_a_post_that_is_edited_during_the_run_or_before_the_undo_is_left_alone(blog, cli):
    first, second, third = add_dead(blog, 3)
    blog.intercept = lambda request: is_save_of(first, request) and blog.edit(second, post_content="During")
    assert "it was edited after it was read" in cli(*blog.fix, "--write").stderr
    blog.intercept = lambda _: None
    blog.edit(third, post_content="After")
    done = cli("fix", "--undo", "--format", "json")
    assert (done.returncode, len(json.loads(done.stdout)["left"])) == (1, 1)
    assert [blog.content(post) for post in (first, second, third)] == [f'<a href="{blog.old}">0</a>', "During", "After"]


@pytest.mark.parametrize(
    ("stop", "is_the_moment"),
    [
        (signal.SIGKILL, lambda request: is_save_of(2, request)),
        (signal.SIGKILL, lambda request: b"Post 1" in request.body),
        (signal.SIGINT, lambda request: b"Post 1" in request.body),
    ],
    ids=["killed as a post is saved", "killed during a trial", "interrupted"],
)
def test_a_run_that_is_stopped_resumes_and_is_undone_as_one(blog, cli, stop, is_the_moment):
    add_dead(blog, 3)
    before = blog.posts()

    def stop_it(request):
        answer = blog.answer(request)
        if is_the_moment(request):
            os.kill(run.pid, stop)
        return answer

    blog.intercept = stop_it
    with subprocess.Popen([sys.executable, "-m", "mendlink", *blog.fix, "--write"], stderr=subprocess.DEVNULL) as run:
        assert run.wait() in (-signal.SIGKILL, 130)
    blog.intercept = lambda _: None
    assert [blog.new in blog.content(post) for post in (1, 3)] == [True, False]
    assert stop == signal.SIGKILL or blog.posts().keys() == before.keys()

    assert "goes on with the run" in cli(*blog.fix, "--write").stderr
    assert blog.posts() == mended(blog, before)
    assert cli("fix", "--undo", blog.source).returncode == 0
    assert blog.posts() == before


def test_saving_stops_at_the_first_post_that_comes_back_altered(blog, cli):
    first, second = add_dead(blog, 2)
    before = blog.posts()
    blog.plugin = f"""add_filter('wp_insert_post_data', fn($post) => $post['post_status'] == 'publish'
        ? str_replace('{blog.new}', '{blog.new}?tracked', $post) : $post);"""
    done = cli(*blog.fix, "--write")
    assert done.returncode == 2
    assert "it was altered on saving" in done.stderr
    assert ("?tracked" in blog.content(first), blog.posts()[second]) == (True, before[second])
    assert cli("fix", "--undo", blog.source).returncode == 0
    assert blog.posts() == before


def test_nothing_is_saved_without_a_journal(blog, cli, monkeypatch, write):
    add_dead(blog, 1)
    write({"a-file": ""})
    monkeypatch.setenv("XDG_DATA_HOME", os.path.abspath("a-file"))
    done = cli(*blog.fix, "--write")
    assert (done.returncode, blog.old in blog.content(1)) == (2, True)
    assert "cannot be written" in done.stderr


def test_wordpresss_own_export_gives_the_findings_that_its_api_gives(blog, cli, write, monkeypatch):
    monkeypatch.setenv("MENDLINK_ALLOW_NETWORKS", "127.0.0.1/32")
    post = blog.add((CLASSIC + BUTTON).replace("URL", "/gone/"), "Tides")
    blog.comment(post, '<a href="/lost/">lost</a>', comment_author_url=f"{blog.url}ann/")
    blog.comment(post, '<a href="/spam/">spam</a>', comment_approved="0")
    code = "require ABSPATH . 'wp-admin/includes/export.php'; ob_start(); export_wp(); return ob_get_clean();"
    write({"blog.xml": blog.php(code)})

    def places(source):
        links = json.loads(cli("check", source, "--format", "json").stdout)["links"]
        return {link["url"]: link["occurrences"] for link in links}

    found = places("blog.xml")
    assert list(found) == [f"{blog.url}{name}/" for name in ("gone", "ann", "lost")]
    assert found == places(blog.source)


@pytest.mark.parametrize(
    ("arguments", "login", "words"),
    [
        (["fix", "wordpress:https://blog.example/"], "", "fix needs to sign in"),
        (["fix", "wordpress:https://blog.example/", "."], "a:b", "by itself"),
        (["fix", "--undo", "."], "a:b", "version control"),
        (["fix", "--undo"], "a:b", "no run with this password"),
        (["check", "wordpress:blog.example"], "", "whole address"),
        (["check", "wordpress:https://a:secret@blog.example/"], "", "must hold no password"),
        (["check", "wordpress:https://blog.example/"], "secret", "user:application-password"),
        (["check", "wordpress:https://a.example/", "wordpress:https://b.example/"], "a:secret", "only one"),
        (["check", "wordpress:https://blog.example/", "--offline"], "", "--offline"),
    ],
)
def test_a_mistaken_command_gets_one_line_before_any_request(cli, monkeypatch, arguments, login, words):
    monkeypatch.setenv("MENDLINK_WORDPRESS_AUTH", login)
    done = cli(*arguments)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, words in line, "secret" in line) == (2, True, False)
