import pytest

from tests.support.dashboard import serving
from tests.support.databases import database_url, postgres_url  # noqa: F401

CITED = {
    "menu": "https://a.localhost/Café du monde",
    "decomposed": "https://a.localhost/cafe\u0301",
    "host": "https://café.localhost/",
    "street": "https://a.localhost/Straße?q=ΟΔΟΣ",
    "city": "https://a.localhost/İzmir/ılık",
    "article": "https://a.localhost/%d1%81%d1%82%d0%b0%d1%82%d1%8c%d1%8f",
    "latin-1": "https://a.localhost/th%E9%20vert%2F",
    "plain": "https://a.localhost/Plain",
}
FOUND = {
    "CAFÉ": "menu decomposed host",
    "cafe": "menu decomposed host",
    "caf%C3%A9": "menu decomposed host",
    "É DU": "menu",
    "é%20du": "menu",
    "https://CAFÉ.localhost/": "host",
    "https://a.localhost/CAFÉ du": "menu",
    "xn--caf": "host",
    "xn--caf-dma.localhost": "host",
    "STRASSE": "street",
    "οδος": "street",
    "izmir/ILIK": "city",
    "СТАТЬЯ": "article",
    "%D1": "article",
    "%e9 vert": "latin-1",
    "%2f": "latin-1",
    "ＰＬＡＩＮ": "plain",
    "％＿＿＿x": "",
}


@pytest.fixture
def api(database_url):  # noqa: F811
    with serving(database_url) as dashboard:
        dashboard.add_site("docs", {"/": "".join(f'<a href="{url}">{name}</a>' for name, url in CITED.items())})
        yield dashboard.api("viewer")


def found(api, **filters):
    links = api.get("/api/v1/sites/docs/links", params={"state": "all", **filters}).json()["links"]
    return {link["occurrences"][0]["text"] for link in links}


def test_a_search_heeds_neither_case_nor_accents_nor_escapes(api):
    assert {q: found(api, q=q) for q in FOUND} == {q: set(names.split()) for q, names in FOUND.items()}
    assert found(api, host="CAFÉ.localhost") == {"host"}
