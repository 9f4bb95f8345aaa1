import random

import pytest

from mendlink.sources.cms.interface import CmsError, Outcome
from mendlink.sources.cms.wordpress.comment_filters import why_altered
from mendlink.sources.cms.wordpress.records import Comment
from tests.support.cms import saved
from tests.support.web import RESET, Answer

LINK = '<a href="https://h.example/old">old</a>'
FRAME = '<iframe src="https://h.example/map"></iframe>'


def mended(content):
    return content.replace("/old", "/new")


def is_the_save(request, post=1):
    return request.method == "POST" and f"/posts/{post}?" in request.path and b"content" in request.body


def test_only_the_content_changes_and_a_revision_keeps_the_old(wordpress):
    content = f'Привет 潮汐 🌊 مرحبا C:\\dir \\"q\\" 100%\r\n\r\n  {LINK} {FRAME}<script>a && b</script><b>open \n'
    post = wordpress.add(content, "Q & A \\ <i>", author="author", post_excerpt="So & so", post_name="%e6%bd%ae")
    before = wordpress.posts()

    result = saved(wordpress, f"post:{post}", mended)

    assert (result.outcome, result.entry.content) == (Outcome.SAVED, mended(content))
    assert wordpress.posts() == {post: before[post] | {"post_content": mended(content)}}
    revisions = wordpress.rows("select post_content from wp_posts where post_type = 'revision' order by ID")
    assert [row["post_content"] for row in revisions] == [content, mended(content)]


def test_an_author_can_save_a_post_that_kses_leaves_alone(wordpress):
    wordpress.add(f"<p>{LINK}</p>", author="author")
    assert saved(wordpress, "post:1", mended, "author").outcome is Outcome.SAVED


BALANCES = "add_filter('pre_option_use_balanceTags', fn() => 1);"
CENSORS = "add_filter('wp_insert_post_data', fn($post) => str_replace('mud', 'silt', $post));"
BUILDS = "add_filter('the_content', fn($html) => \"<div data-elementor-type='page'>$html</div>\");"


@pytest.mark.parametrize(
    ("user", "content", "columns", "plugin", "words"),
    [
        ("author", FRAME, {}, "", "may not save unfiltered HTML"),
        ("author", "", {"post_title": "Q & A"}, "", "in its title"),
        ("author", "", {"post_excerpt": FRAME}, "", "in its excerpt"),
        ("owner", FRAME, {}, "define('DISALLOW_UNFILTERED_HTML', true);", "may not save unfiltered HTML"),
        ("owner", '<a target="_blank" href="/">home</a>', {}, "", "noopener"),
        ("owner", "&#150;", {}, "", "&#8211;"),
        ("owner", "<div>", {}, BALANCES, "</div>"),
        ("owner", "mud", {}, CENSORS, "silt"),
        ("owner", "", {}, BUILDS, "page builder"),
        ("owner", "", {"post_name": "Old_Name.html"}, "", "another slug"),
        ("owner", "", {"post_name": "taken"}, "", "another slug"),
        ("owner", "", {"post_date": "2090-01-01 00:00:00"}, "", "in the future"),
    ],
)
def test_a_post_that_saving_would_alter_is_never_written_to(wordpress, user, content, columns, plugin, words):
    post = wordpress.add(LINK + content, author="author", **columns)
    wordpress.add("", post_name="taken")
    before = wordpress.rows("select * from wp_posts")
    wordpress.plugin = plugin
    result = saved(wordpress, f"post:{post}", mended, user)
    assert result.outcome is Outcome.REFUSED
    assert words in result.reason
    assert wordpress.rows("select * from wp_posts") == before


def test_a_post_whose_page_ignores_its_content_is_put_back(wordpress):
    wordpress.add(LINK)
    wordpress.plugin = f"add_filter('the_content', fn() => '{LINK}');"
    result = saved(wordpress, "post:1", mended)
    assert (result.outcome, wordpress.content(1)) == (Outcome.REFUSED, LINK)


def test_a_post_that_was_edited_or_unpublished_after_it_was_read_is_left_alone(wordpress):
    first, second = wordpress.add(LINK), wordpress.add(LINK)
    edited = saved(wordpress, "post:1", mended, meanwhile=lambda: wordpress.edit(first, post_title="New"))
    deleted = saved(wordpress, "post:2", mended, meanwhile=lambda: wordpress.delete(second))
    assert (edited.outcome, deleted.outcome) == (Outcome.CHANGED_MEANWHILE,) * 2
    assert (wordpress.content(first), wordpress.content(second)) == (LINK, LINK)


@pytest.mark.parametrize("moment", ["status=draft", "/revisions", "/posts/1?_fields=id,content.raw"])
def test_an_edit_during_the_preparations_is_kept(wordpress, moment):
    wordpress.add(LINK)
    wordpress.intercept = lambda request: moment in request.path and wordpress.edit(1, post_content="Mine")
    assert saved(wordpress, "post:1", mended).outcome is Outcome.CHANGED_MEANWHILE
    assert wordpress.content(1) == "Mine"


def test_a_cache_that_ignores_headers_cannot_hide_an_edit(wordpress):
    wordpress.add(LINK)
    cache = {}
    wordpress.intercept = lambda r: r.method == "GET" and cache.setdefault(r.path, wordpress.answer(r))
    assert saved(wordpress, "post:1", mended).outcome is Outcome.SAVED
    edit = lambda: wordpress.edit(1, post_content="Mine")  # noqa: E731
    assert saved(wordpress, "post:1", str.upper, meanwhile=edit).outcome is Outcome.CHANGED_MEANWHILE


def test_what_a_plugin_does_only_to_published_posts_is_found_by_reading_back(wordpress):
    wordpress.add(LINK)
    wordpress.plugin = """add_filter('wp_insert_post_data', fn($post) =>
        $post['post_status'] == 'publish' ? ['post_author' => 1] + $post : $post);"""
    result = saved(wordpress, "post:1", mended)
    assert (result.outcome, result.reason) == (Outcome.ALTERED, "in its author, '2' becomes '1'")


def test_a_save_whose_answer_is_lost_is_settled_by_reading_back(wordpress):
    wordpress.add(LINK)
    wordpress.intercept = lambda request: is_the_save(request) and wordpress.answer(request) and Answer(502)
    assert saved(wordpress, "post:1", mended).outcome is Outcome.SAVED
    assert sum(map(is_the_save, wordpress.host.seen)) == 1


def test_a_save_that_does_not_arrive_is_an_error(wordpress):
    wordpress.add(LINK)
    wordpress.intercept = lambda request: is_the_save(request) and RESET
    with pytest.raises(CmsError, match="no answer"):
        saved(wordpress, "post:1", mended)


def test_a_trial_copy_that_was_left_behind_is_deleted_by_the_next_run(wordpress):
    wordpress.add(LINK)
    wordpress.intercept = lambda request: "DELETE" in request.path and Answer(403)
    with pytest.raises(CmsError, match="could not be deleted"):
        saved(wordpress, "post:1", mended)
    assert len(wordpress.posts()) == 2
    wordpress.intercept = lambda _: None
    assert saved(wordpress, "post:1", mended).outcome is Outcome.SAVED
    assert list(wordpress.posts()) == [1]


def test_a_comment_keeps_its_senders_address_and_browser(wordpress):
    wordpress.set_option("timezone_string", "Europe/Berlin")
    content = (
        'Смотри \\ <b>so</b> &amp; <a href="https://h.example/old" rel="nofollow ugc">it</a> https://h.example/old'
    )
    wordpress.comment(wordpress.add(""), content, comment_author_IP="192.0.2.7", comment_agent="Mosaic")
    (before,) = wordpress.rows("select * from wp_comments")
    assert saved(wordpress, "comment:1", mended).outcome is Outcome.SAVED
    assert wordpress.rows("select * from wp_comments") == [before | {"comment_content": mended(content)}]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (LINK, {}),
        ('https://h.example/old <img src="/a.png">', {}),
        ("https://h.example/old & more", {}),
        ("https://h.example/old ", {}),
        ("https://h.example/old", {"comment_author": "Ann & Bo"}),
        ("https://h.example/old", {"comment_date_gmt": "2020-01-01 00:00:00"}),
    ],
)
def test_a_comment_that_saving_would_alter_is_refused(wordpress, content, columns):
    wordpress.comment(wordpress.add(""), content, **columns)
    assert saved(wordpress, "comment:1", mended).outcome is Outcome.REFUSED
    assert {request.method for request in wordpress.host.seen} == {"GET"}


def test_what_is_taken_for_a_plain_comment_passes_wordpresss_own_filters_unchanged(wordpress):
    pieces = [
        *"a0 \n\r\t\\'\"&<>:[]%é潮\x01",
        "&amp;",
        "&nbsp;",
        "&#150;",
        "<b>",
        "</b>",
        "<em>x</em>",
        "</a>",
        "target=",
    ]
    for url in "https://h.example/?a=1&amp;b", "http://h.example/潮%20(x)", wordpress.url, "http://h.example/target=a":
        pieces += [f'<a href="{url}"{rel}>' for rel in ("", ' rel="nofollow ugc"', ' rel="ugc nofollow"')]
        pieces += [f'<a href="{url}"{rel}>x</a>' for rel in ("", ' rel="nofollow ugc"', ' rel="nofollow"')]
    rng = random.Random(1)
    samples = {"".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(20_000)}
    plain = sorted(text for text in samples if not why_altered(Comment(1), text, wordpress.url))
    wordpress.plugin = BALANCES
    code = """add_filter('pre_comment_content', 'wp_filter_kses');
        return array_map(fn($text) => wp_unslash(apply_filters('pre_comment_content', wp_slash($text))), $plain);"""
    assert len(plain) > 500
    assert [pair for pair in zip(plain, wordpress.php(code, plain=plain), strict=True) if pair[0] != pair[1]] == []
