import datetime as dt
from urllib.parse import parse_qs

import pytest

from mendlink.model import Problem
from mendlink.sources.cms.documents import scan_entry
from mendlink.sources.cms.wordpress import rest
from tests.support.cms import collected, entries_of, with_cms

LINK = '<a href="/gone/">gone</a>'
RECIPES = """add_action('init', function () {
    register_post_type('recipe', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'dishes']);
    register_post_type('order', ['public' => false, 'show_in_rest' => true]);
});"""


def offset_of(request):
    return int(parse_qs(request.path.partition("?")[2]).get("offset", [-1])[0])


@pytest.fixture
def short_pages(monkeypatch):
    monkeypatch.setattr(rest, "PAGE_SIZE", 4)


def add_many(blog, count):
    blog.php(
        "for ($n = 1; $n <= $count; $n++) add(['post_title' => \"P$n\", 'post_status' => 'publish']);", count=count
    )


def test_what_is_published_is_read_and_nothing_else(wordpress):
    wordpress.plugin = RECIPES
    post = wordpress.add(f"Пример \\ 潮 {LINK}", "Tides &amp; <em>bars</em>")
    page, recipe = wordpress.add("A page", post_type="page"), wordpress.add("Stew", post_type="recipe")
    draft = wordpress.add("No", post_status="draft")
    for columns in (
        {"post_status": "private"},
        {"post_password": "x"},
        {"post_type": "order"},
        {"post_type": "wp_block"},
    ):
        wordpress.comment(wordpress.add("No", **columns), "No")
    comment = wordpress.comment(post, LINK, comment_author_url="https://ann.example/")
    wordpress.comment(post, "No", comment_approved="0")
    wordpress.comment(draft, "No")

    entries = entries_of(wordpress)

    assert [entry.id for entry in entries] == [f"post:{post}", f"page:{page}", f"recipe:{recipe}", f"comment:{comment}"]
    first, last = scan_entry(entries[0]), scan_entry(entries[-1])
    assert entries[0].content == f"Пример \\ 潮 {LINK}"
    assert (first.document.source, first.document.title) == (f"{wordpress.url}?p={post}", "Tides & bars")
    assert first.document.date == dt.datetime(2019, 3, 4, 10, tzinfo=dt.UTC)
    assert first.document.edit_url == f"{wordpress.url}wp-admin/post.php?post={post}&action=edit"
    assert [target.url for target in last.targets] == ["https://ann.example/", f"{wordpress.url}gone/"]
    assert last.document.edit_url == f"{wordpress.url}wp-admin/comment.php?action=editcomment&c={comment}"
    assert (first.document.own, last.document.own) == (True, False)
    assert {request.method for request in wordpress.host.seen} == {"GET"}


@pytest.mark.parametrize(("user", "editable"), [(None, []), ("author", ["post:2"])])
def test_what_an_account_may_not_edit_is_read_as_a_visitor_sees_it(wordpress, user, editable):
    wordpress.comment(wordpress.add(LINK), LINK)
    wordpress.add(LINK, author="author")
    wordpress.add(LINK, post_type="page")
    entries = entries_of(wordpress, user)
    assert [len(scan_entry(entry).targets) for entry in entries] == [1, 1, 1, 1]
    assert [entry.id for entry in entries if not entry.read_only] == editable


def test_stamps_show_edits_and_deletions_of_posts_and_comments(wordpress):
    kept, edited, deleted = (wordpress.add("Text") for _ in range(3))
    for post in kept, kept, deleted:
        wordpress.comment(post, "Text")
    before = {entry.id: entry.stamp for entry in entries_of(wordpress)}
    wordpress.edit(edited, post_content="New")
    wordpress.delete(deleted)
    wordpress.php("wp_update_comment(['comment_ID' => 2, 'comment_content' => 'New']);")

    after = {stamp.id: stamp.stamp for stamp in with_cms(wordpress, lambda cms: collected(cms.stamps()))}

    assert before.keys() - after.keys() == {f"post:{deleted}", "comment:3"}
    assert [id for id in after if after[id] != before[id]] == [f"post:{edited}", "comment:2"]
    read = with_cms(
        wordpress, lambda cms: collected(cms.read(["comment:2", "comment:3", "post:2", "post:3", "gone:1"]))
    )
    assert [(entry.id, entry.content) for entry in read] == [("comment:2", "New"), ("post:2", "New")]


@pytest.mark.parametrize("zone", ["Pacific/Honolulu", "Pacific/Auckland"])
def test_only_what_was_modified_since_is_read_in_any_time_zone(wordpress, zone):
    wordpress.set_option("timezone_string", zone)
    old, new = wordpress.add("Old"), wordpress.add("Old")
    wordpress.comment(old, "Old", comment_date="2020-01-01 00:00:00")
    since = dt.datetime.now(dt.UTC)
    wordpress.edit(new, post_content="New")
    wordpress.comment(old, "New")
    assert [entry.content for entry in with_cms(wordpress, lambda cms: collected(cms.entries(since)))] == ["New", "New"]


@pytest.mark.parametrize(("deleted", "added"), [([], 0), ([1], 0), ([1, 2, 3, 4], 0), ([2, 3], 2)])
def test_no_post_is_missed_or_repeated_when_others_come_and_go_between_pages(wordpress, short_pages, deleted, added):
    add_many(wordpress, 9)

    def change_the_site(request):
        if offset_of(request) > 0:
            wordpress.intercept = lambda _: None
            for post in deleted:
                wordpress.delete(post)
            add_many(wordpress, added)

    wordpress.intercept = change_the_site
    assert [entry.title for entry in entries_of(wordpress)][:9] == [f"P{n}" for n in range(1, 10)]


def test_comments_are_read_past_a_page_on_which_a_visitor_may_see_none(wordpress, short_pages):
    public, private = wordpress.add("Text"), wordpress.add("Text", post_status="private")
    for post in [public, *[private] * 7, public]:
        wordpress.comment(post, "Text")
    assert [entry.id for entry in entries_of(wordpress, None)] == ["post:1", "comment:1", "comment:9"]


def test_a_post_that_crashes_the_server_is_named_and_the_others_are_read(wordpress):
    wordpress.plugin = "add_shortcode('crash', fn() => no_such_function());"
    for content in "One", "[crash]", "Three":
        wordpress.add(content)
    one, problem, three = entries_of(wordpress, None)
    assert (one.id, three.id) == ("post:1", "post:3")
    assert isinstance(problem, Problem)
    assert problem.source == f"{wordpress.url}?p=2"


def test_every_page_is_read_although_warnings_keep_php_from_sending_headers(wordpress, short_pages):
    add_many(wordpress, 9)
    wordpress.plugin = "ini_set('display_errors', '1'); trigger_error('Old [] code', E_USER_WARNING);"

    async def work(cms):
        return await collected(cms.entries()), cms.notes

    entries, (note,) = with_cms(wordpress, work, "author")
    assert len(entries) == 9
    assert "PHP prints warnings" in note.message


@pytest.mark.parametrize("permalinks", ["", "/%postname%/", "/index.php/%postname%/"])
@pytest.mark.parametrize("reading", ["entries", "stamps"])
def test_a_public_type_that_is_not_in_the_api_is_named_as_unread(wordpress, permalinks, reading):
    wordpress.plugin = RECIPES + "add_action('init', fn() => register_post_type('old-boat', ['public' => true]));"
    wordpress.set_option("permalink_structure", permalinks)
    for kind in "post", "recipe", "order", "old-boat":
        wordpress.add(LINK, post_type=kind)

    async def work(cms):
        await collected(getattr(cms, reading)())
        return cms.notes

    (note,) = with_cms(wordpress, work)
    assert note.caveat and "were not read: old-boat." in note.message


def test_a_site_without_comments_in_its_api_is_read(wordpress):
    wordpress.plugin = "add_filter('rest_endpoints', fn($all) => array_diff_key($all, ['/wp/v2/comments' => 1]));"
    wordpress.add("Text")
    assert len(entries_of(wordpress)) == 1
