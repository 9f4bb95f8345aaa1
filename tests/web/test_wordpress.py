"""A real WordPress, watched and mended from the dashboard."""

import pytest

from mendlink.run import loop
from mendlink.store.post_records import ChangeState, EditState
from mendlink.store.queries import post_edits, views
from mendlink.store.tables.cache import key_of
from mendlink.watch.gateways import Gateways
from mendlink.watch.posts.saving import work_on_an_edit
from mendlink.watch.reports import site_report
from mendlink.watch.sites import get_site
from tests.support.dashboard import serving
from tests.support.watching import DAY, Watch
from tests.support.wordpress import PASSWORD

EDIT = "/sites/blog/edits/1"


class Blog:
    """Two posts and a comment that cite one dead link, added in the dashboard and swept."""

    def __init__(self, dashboard, watch, wordpress, far):
        self.dashboard, self.watch, self.wordpress = dashboard, watch, wordpress
        self.far, self.dead, self.new = far, far.url("/gone"), far.url("/new")
        self.link = f'<a href="{self.dead}">tides</a>'
        self.posts = [wordpress.add(f"<p>Čaj {n}: {self.link}</p>", f"Post {n}") for n in range(2)]
        wordpress.comment(self.posts[0], f'See <a href="{self.dead}" rel="nofollow ugc">this</a>', comment_approved="1")
        self.editor = dashboard.signed_in("admin")
        account = {"wordpress_user": "owner", "wordpress_password": PASSWORD}
        self.editor.submit("/add-site", address=wordpress.url, name="blog", wordpress="on", outbound="on", **account)
        self.site = get_site(watch.service, dashboard.organisation(), "blog")
        assert self.sweep().whole

    def sweep(self):
        self.wordpress.host.seen.clear()
        return self.watch.sweep(self.site)

    def preview(self):
        self.editor.submit(f"/sites/blog/links/{key_of(self.dead).hex()}/replacement", replacement=self.new)
        self.editor.submit("/sites/blog/edits", matching="on")
        self.work()

    def press(self, button, edit=EDIT):
        self.editor.submit(f"{edit}/{button}")
        self.work()
        return self.editor.get(edit).text

    def work(self):
        async def work():
            async with Gateways(self.watch.service) as gateways:
                assert await work_on_an_edit(self.watch.service, gateways)

        loop.run(work())

    def contents(self):
        return list(map(self.wordpress.content, self.posts))


@pytest.fixture
def watch(tmp_path):
    watch = Watch(f"sqlite:///{tmp_path}/service.db")
    yield watch
    watch.service.close()


@pytest.fixture
def blog(watch, wordpress, web):
    with serving(watch.service.settings.db) as dashboard:
        yield Blog(dashboard, watch, wordpress, web.host({"/new": 200}, address="127.0.0.2"))


def test_each_place_names_its_post_and_its_edit_screen(blog):
    page = blog.editor.get(f"/sites/blog/links/{key_of(blog.dead).hex()}").text
    assert f"post.php?post={blog.posts[0]}&amp;action=edit" in page and "Edit comment" in page
    report = site_report(blog.watch.service, blog.site)
    titles = [report.edit_screens[place.source].title for place in report.failures[0].occurrences]
    assert sorted(titles) == ["Comment by Ann", "Post 0", "Post 1"]
    assert PASSWORD not in blog.editor.get("/sites/blog/settings").text + blog.editor.get("/organisation/log").text


def test_a_later_sweep_reads_only_what_changed_and_notices_what_was_deleted(blog, watch, wordpress):
    sweep = blog.sweep()
    assert (sweep.documents, sweep.removed, sweep.whole) == (0, 0, True)
    assert not any("content.raw" in request.path for request in wordpress.host.seen)
    address = next(page.url for page in watch.read(lambda db: [*views.pages(db, blog.site)]) if page.title == "Post 0")
    wordpress.edit(blog.posts[1], post_content=f'<a href="{address}">the first</a>')
    assert blog.sweep().documents == 1 and watch.states(blog.site) == {blog.dead: "failing", address: "healthy"}
    wordpress.delete(blog.posts[0])
    assert blog.sweep().removed == 2 and watch.states(blog.site) == {address: "failing"}


def test_a_sweep_that_cannot_sign_in_keeps_the_links_and_says_why(blog):
    blog.editor.submit("/sites/blog/settings/wordpress", wordpress_user="owner", wordpress_password="wrong")
    sweep = blog.sweep()
    assert "password" in sweep.error and sweep.removed == 0 and blog.dead in blog.watch.links(blog.site)


def test_nothing_is_written_before_it_is_applied_and_all_can_be_undone(blog, wordpress):
    before = wordpress.posts()
    blog.preview()
    blog.watch.kill(blog.site)
    assert f'<ins class="healthy">{blog.new}</ins>' in blog.editor.get(EDIT).text
    assert wordpress.posts() == before and {request.method for request in wordpress.host.seen} <= {"GET", "HEAD"}

    assert "3 posts saved." in blog.press("apply")
    assert blog.contents() == [before[id]["post_content"].replace(blog.dead, blog.new) for id in blog.posts]
    assert blog.sweep().documents == 3 and blog.watch.states(blog.site) == {blog.new: "healthy"}

    assert "3 posts put back." in blog.press("undo") and wordpress.posts() == before
    log = blog.editor.get("/organisation/log").text
    assert "Asked to save edit 1 in 3 posts" in log and "Asked to undo edit 1 in 3 posts" in log
    assert "nothing to save" in blog.editor.submit(f"{EDIT}/apply").text


def test_a_post_that_a_person_edits_meanwhile_is_left_alone(blog, wordpress):
    blog.preview()
    wordpress.edit(blog.posts[0], post_content=f"Mine {blog.link}")
    assert "2 posts saved. 1 left alone." in blog.press("apply")
    wordpress.edit(blog.posts[1], post_content="Mine too")
    assert "1 post put back, and 1 not." in blog.press("undo")
    assert blog.contents() == [f"Mine {blog.link}", "Mine too"]
    log = blog.editor.get("/organisation/log").text
    assert "Edit 1: 2 posts saved." in log and "Edit 1: 1 post put back." in log


def test_a_second_preview_does_not_take_the_first_ones_changes_for_its_own(blog):
    second = "/sites/blog/edits/2"
    blog.preview()
    blog.preview()
    blog.press("apply")
    mended = blog.contents()
    assert "0 posts saved. 3 left alone." in blog.press("apply", second)
    assert "nothing to undo" in blog.editor.submit(f"{second}/undo").text and blog.contents() == mended


def test_a_preview_shows_only_the_line_of_each_change(blog, wordpress):
    wordpress.edit(blog.posts[0], post_content=f"Before\r\n{blog.link}\r\nAfter")
    blog.preview()
    posts = blog.dashboard.api("editor").get(f"/api/v1{EDIT}").json()["posts"]
    assert ('<a href="', '">tides</a>') in [(at["before"], at["after"]) for post in posts for at in post["excerpts"]]


def test_a_link_that_works_again_is_not_replaced(blog):
    before = blog.contents()
    blog.preview()
    blog.far.routes["/gone"] = 200
    blog.watch.sweep(blog.site, everything=True)
    assert "0 posts saved. 3 left alone." in blog.press("apply") and blog.contents() == before
    assert "nothing to replace" in blog.editor.submit("/sites/blog/edits", link=key_of(blog.dead).hex()).text


def test_an_old_preview_cannot_be_applied(blog):
    blog.preview()
    blog.dashboard.clock.advance(2 * DAY)
    assert "more than a day old" in blog.editor.submit(f"{EDIT}/apply").text


def test_a_save_whose_answer_is_lost_can_be_finished_and_undone(blog, wordpress):
    before = wordpress.posts()
    blog.preview()

    def lose_the_answer(request):
        if request.method != "GET" and f"/{blog.posts[1]}" in request.path.partition("?")[0]:
            wordpress.answer(request)
            wordpress.intercept = lambda _: 503
            return 503
        return None

    wordpress.intercept = lose_the_answer
    assert "It stopped" in blog.press("apply")
    edit = blog.watch.read(post_edits.find_edit, blog.site.id, 1)
    assert edit.state is EditState.SAVED and blog.watch.read(post_edits.count_changes, edit)[ChangeState.SENT] == 1
    wordpress.intercept = lambda _: None
    assert "3 posts saved." in blog.press("apply")
    assert "3 posts put back." in blog.press("undo") and wordpress.posts() == before


def test_a_renamed_page_of_the_sites_own_is_proposed_through_the_api(blog, wordpress):
    wordpress.add("<p>Who we are.</p>", "Our crew", post_type="page", post_name="team")
    post = wordpress.add('<a href="/our-crew/">Our crew</a>', "Hello")
    blog.watch.kill(blog.site)
    api = blog.dashboard.api("editor")
    api.post("/api/v1/sites/blog/edits", json={"links": [key_of(wordpress.url + "our-crew/").hex()]})
    blog.work()
    (change,) = api.get(f"/api/v1{EDIT}").json()["posts"]
    assert change["excerpts"][0]["new"].endswith("/team/")
    assert api.post(f"/api/v1{EDIT}/apply").status_code == 202
    blog.work()
    assert wordpress.content(post) == f'<a href="{wordpress.url}team/">Our crew</a>'


def test_only_an_admin_may_send_the_password_to_another_address(blog):
    api = blog.dashboard.api("editor")
    assert api.patch("/api/v1/sites/blog", json={"sources": [blog.wordpress.source + "other/"]}).status_code == 403
    both = [blog.wordpress.source, blog.wordpress.url]
    assert "both crawled" in blog.dashboard.api().patch("/api/v1/sites/blog", json={"sources": both}).text
