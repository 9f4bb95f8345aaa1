import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink import urls
from mendlink.judge.actions.action_urls import is_content, why_it_may_act

SITE = "https://site.localhost"
NEVER = """
    /wp-admin/post.php?post=3&action=trash&_wpnonce=0a1b2c3d4e /doku.php?id=a&sectok=ab12 /x?csrf_token=1
    /index.php?title=A&action=rollback&from=B /posts/3/delete /posts/delete/3 /deleteUser.do?id=3 /?delete=3
    /?q=node/3/delete /index.php?r=post/delete&id=3
"""
NOT_SIGNED_IN = """
    /logout /users/sign_out /wiki/Special:UserLogout /wiki/Special:Purge /admin/ /administrator/index.php /admin.php
    /posts/3/edit /cache/clear /a/b?do=frobnicate /index.php?page=delete&id=3 /beitrag/3/l%C3%B6schen
    /mark?k=9f8e7d6c5b4a /deletepost.php?id=5 /emptycart /rmfile/report.pdf /wiki/delete-page/Tides /delete.html /salir
    /invite/accept/Zx81kPq93LmN0aB7cD4eF6gH /user/settings/keys /notifications/1/read /userdelete/ann
    /blog/my-post/delete /jobs/7/retry /items/delete.html?id=3 /remove-member /orders?approve=7
"""
AS_A_VISITOR = """
    /posts/3/zap /index.php?m=posts&x=zap /login /index.php?title=Special:UserLogin /mark-all-read /feeds/refresh
    /t/0b7e5c1a-9a4d-4e6f-8b7a-1c2d3e4f5a6b/fertig /a.png?zap=1
"""
CONTENT = """
    /projects/12/wiki /projects/12/tasks /teams/backend/ /new-hires /showthread.php?tid=3 /clearance /deleted-scenes
    / /about /?p=12 /?page_id=2&paged=3 /doku.php?id=crew:log /wiki/Tides /posts/3 /posts/3/comments /page/2/ /?s=delete
    /docs/install/ /docs/admin/users /docs/api/delete.html /docs/delete-a-project /2019/03/tides/ /2019/03/04/knots
    /blog/how-to-remove-rust-from-a-hull /questions/3/why-is-the-tide-late /img/delete.png /a.css?v=0a1b2c3d4e5f
    /viewtopic.php?f=2&t=7 /index.php?title=Tides&action=history /repo/commit/0a1b2c3d4e5f0a1b2c3d4e5f0a1b2c3d4e5f0a1b
"""


@pytest.mark.parametrize("path", NEVER.split())
def test_plain_actions_are_never_requested(path):
    assert why_it_may_act(SITE + path, signed_in=False)
    assert why_it_may_act(SITE + path, signed_in=True)


@pytest.mark.parametrize("path", NOT_SIGNED_IN.split())
def test_possible_actions_are_not_requested_of_a_site_with_credentials(path):
    assert why_it_may_act(SITE + path, signed_in=True)


@pytest.mark.parametrize("path", AS_A_VISITOR.split())
def test_addresses_of_unknown_shape_get_no_credentials(path):
    assert not why_it_may_act(SITE + path, signed_in=False)
    assert not is_content(SITE + path)


@pytest.mark.parametrize("path", CONTENT.split())
def test_pages_and_files_are_content(path):
    assert not why_it_may_act(SITE + path, signed_in=True)
    assert not why_it_may_act(SITE + path, signed_in=False)
    assert is_content(SITE + path)


@given(st.lists(st.sampled_from([*"/?&=;.:%-3", "delete", "token", "admin", "docs", ".php", "q", "é"])).map("".join))
def test_credentials_never_make_a_request_more_welcome(rest):
    url = urls.serialise(f"{SITE}/{rest}")
    assert isinstance(is_content(url), bool)
    assert why_it_may_act(url, signed_in=True) or not why_it_may_act(url, signed_in=False)
