import pytest

from mendlink import urls
from mendlink.model import Redirect
from mendlink.repair.addresses import permanent_end
from tests.support.fixing import plan
from tests.support.wayback import Wayback
from tests.support.web import page, redirect

PINNED = """
/chart-stable/tide /chart83/tide
/chart_latest/tide /chart-osprey/tide
/chart-current/tide /chart-osprey/tide
/chart/tide /chart83/tide
/docs/tide /docs/16/tide
/docs/tide /docs/v2/tide
/docs/tide /docs/2.x/tide
/docs/3/tide /docs/3.12/tide
/docs/v1/tide /docs/v2/tide
/docs/v1/tide /docs/latest/tide
/docs/tide /docs/tide?view=net-8.0
/docs/tide /docs/tide?version=osprey
/docs/tide /docs/releases/osprey/tide
/man/tide /man/bookworm/tide
/crate/tide /crate/tide@1.2.3
/get/tide.zip /get/tide-1.2.3-linux.zip
/install-guide /install-guide-2
/js/app.js /js/app.3f2a9c1b.js
/report /annual-report-2024
/spec/tide /spec/20240301/tide
/survey/results /survey/2024/06/results
/2023/talks /2024/talks
/rfc/1234 /rfc/1234v2
//docs.a.test/tide //v2.docs.a.test/tide
//conf.a.test/talks //2024.conf.a.test/talks
//stable.a.test/tide //osprey.a.test/tide
//doi.org/10.1/tide //a.test/10.1/tide
/docs/tide /en-US/docs/tide
/docs/tide /a/b/docs/de/tide
/en/tide /en-gb/tide
/de/tide /en/tide
/shop/tide /us/shop/tide
/shop/tide /ch-fr/shop/tide
/docs/tide /zh-Hant-TW/docs/tide
/docs/tide /docs/tide?hl=de
/docs/tide /docs/tide?locale=fil
/tide.html /tide.de.html
/tide.html /tide.html.de
/tide.pdf /tide_pt_BR.pdf
/docs/ /docs/index.en.html
//a.test/tide //de.a.test/tide
//shop.com/tide //shop.co.uk/tide
/knots /articles/48213/knots
/knots /knots-3f2a9c1b7d4e
/openstack/ /openstack/yoga/
/ros/install /ros/osprey/install
/ros/install /humble/install
/r /nederlands/r
/shop /shop/germany
/pricing /pricing?currency=eur
/report /report-q3
/old/report /new/report-spring
/newsletter/last /newsletter/spring
/talks/2023 /talks/2023/spring
/product/123 /nederlands/product/123
/python2/tide /python3/tide
/docs/1_2/tide /docs/2_2/tide
//a.test/shop //b.test/shop/germany
"""
MOVED = """
/old/knots /new/knots
/knots.html /knots/
/knots.php /knots.php5
/knots /knots/
/knots/ /knots/index.html
/knot /knots
/knots /hitches
/tying_knots /tying-knots
/blog/knots /posts/knots
/posts/123 /posts/123-knots
http://a.test/knots https://www.a.test/knots
//a.test/knots //b.test/knots
//a.test/knots //b.test/sailing/knots
//a.test/knots //docs.a.test/knots
/v2/old/knots /v2/new/knots
/docs/v2.1/knots /manual/2.1/knots
/docs/knots?version=2.1 /docs/v2.1/knots
/en/old/knots /en/new/knots
/en_US/knots /en-us/knots
/en/knots /knots
/knots?lang=de /de/knots
/2008/05/knots /blog/knots
/2008/05/knots /blog/2008-05-knots
/stable/old /stable/new
/docs/knots /docs/latest/knots
/release-notes /changelog
/next-steps /guide/afterwards
/knots /guides/10-best-knots
/storage /guides/s3
/howto /how-to-do-it
/?p=123 /2008/05/knots/
/questions/123 /questions/123/knots-in-python-3.12
/post.php?id=12 /posts/12-knots
/knots /ropes?utm_campaign=2024
//youtu.be/a1B2 //www.youtube.com/watch?v=a1B2
//de.a.test/knots //a.test/de/knots
//a.test/knots //www2.a.test/knots
//knots.com/bowline //knots.io/bowline
//knots.com/bowline //seile.de/bowline
//127.0.0.1:81/knots //127.0.0.2:82/knots
"""


def pairs(table):
    return [[urls.join("https://a.test/", each) for each in line.split()] for line in table.strip().splitlines()]


@pytest.mark.parametrize(("old", "new"), pairs(PINNED))
def test_what_the_author_left_open_is_not_pinned(old, new):
    assert permanent_end(old, [Redirect(301, new)]) is None


@pytest.mark.parametrize(("old", "new"), pairs(MOVED))
def test_an_ordinary_move_is_followed(old, new):
    assert permanent_end(old, [Redirect(301, new)]) == new


@pytest.mark.parametrize("vary", ["Accept-Language", "accept-encoding, cookie", "*"])
def test_a_chain_is_followed_up_to_a_negotiated_hop(web, write, vary):
    site = web.host(
        {
            "/old": redirect("/tides", 301, Vary="Accept-Encoding"),
            "/tides": redirect("/gezeiten", 301, Vary=vary),
            "/gezeiten": page("Gezeiten"),
            "/knots": redirect("/knots/", 301, Vary=vary),
            "/knots/": page("Knots"),
        }
    )
    write({"a.md": " ".join(map(site.url, ["/old", "/tides", "/knots"]))})
    changes = plan("--redirects", *Wayback(web).flags)["changes"]
    assert [change["new"] for change in changes] == [site.url("/tides"), site.url("/knots/")]
