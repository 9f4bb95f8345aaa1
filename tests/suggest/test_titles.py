import pytest

from mendlink.suggest.pages import SitePage
from mendlink.suggest.titles import TitleIndex

OTHERS = {"/": "Harbour", "/tides/": "Tides | Harbour", "/knots/": "Knots | Harbour"}


@pytest.mark.parametrize(
    ("missing", "text", "pages", "is_found"),
    [
        ("/our-crew/", "Our crew", {"/team/": "Our Crew | Harbour"}, True),
        ("/notre-%C3%A9quipe.html", "Notre équipe", {"/team/": "Notre équipe"}, True),
        ("/blog/how-to-splice-rope", "How to splice rope", {"/guides/splicing": "How to splice rope"}, True),
        ("/our-crew/", "here", {"/team/": "Our crew"}, False),
        ("/crew/", "Our crew", {"/team/": "Our crew"}, False),
        ("/our-crew/", "Our crew", {"/team/": "Our crew", "/staff/": "Our crew"}, False),
        ("/our-crew/", "Our crew", {"/team/": "Our crew", "/ferry/our-crew/": "Ferry"}, False),
        ("/our-crew/", "Our crew", {"/our-crew/": "Our crew"}, False),
        ("/our-crew/?id=3", "Our crew", {"/team/": "Our crew"}, False),
        ("/client/logging/", "Logging", {"/server/logs/": "Logging"}, False),
        ("/v1/how-to-splice-rope", "How to splice rope", {"/v2/splicing": "How to splice rope"}, False),
        ("/2019/05/01/news/", "News", {"/2020/06/02/june/": "News"}, False),
        ("/boats/4711-ferry", "Ferry", {"/boats/4712-other": "Ferry"}, False),
        ("/python-3.11", "Python 3.11", {"/new": "Python 31.1"}, False),
        ("/", "", {"/team/": ""}, False),
    ],
)
def test_a_title_names_the_new_home_only_without_a_rival(missing, text, pages, is_found):
    index = TitleIndex([SitePage(*page) for page in (OTHERS | pages).items()])
    assert index.renamed(missing, [text]) == (next(iter(pages)) if is_found else None)
