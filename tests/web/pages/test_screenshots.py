import re

from mendlink.model import Finding, Reason
from mendlink.store.tables.cache import key_of
from tests.support.dashboard import dashboard  # noqa: F401

URL = "https://harbour.localhost/winds"


def test_a_links_page_shows_what_the_browser_saw_to_its_own_organisation_only(dashboard):  # noqa: F811
    dashboard.add_site(pages={"/": f'<a href="{URL}">Winds</a>'})
    dashboard.find({URL: Finding(Reason.SOFT_404, "In a browser.", rendered=True, screenshot=b"\xff\xd8image")})
    viewer = dashboard.signed_in("viewer")
    page = viewer.get(f"/sites/docs/links/{key_of(URL).hex()}").text
    address = re.search(r'<img src="([^"]+/screenshot)"', page)[1]
    assert "Judged in a browser" in page and viewer.get(address).content == b"\xff\xd8image"
    assert dashboard.signed_in(org="other").get(address).status_code == 404
    assert dashboard.anonymous().get(address).status_code != 200
