import datetime as dt

import pytest

from mendlink.model import MendlinkError
from mendlink.store.queries import views
from mendlink.watch.ingest.pushing import MAX_LINKS, PushedDocument, push_documents, withdraw_documents

POST = "https://blog.localhost/2020/post"


def test_links_come_from_the_body_and_the_lists(watch):
    site, date = watch.add(), dt.datetime(2020, 5, 1, tzinfo=dt.UTC)
    watch.push(site, "1", url=POST, date=date, body='<a href="other">Other</a>', citations=["https://doi.localhost/1"])
    watch.push(site, "2", body="[md](https://md.localhost/)", format="markdown", embeds=["/i.png"])
    links = watch.links(site)
    assert links.keys() == {POST[:-4] + "other", "https://doi.localhost/1", "https://md.localhost/", "/i.png"}
    [place] = watch.read(views.occurrences, links["https://doi.localhost/1"]).items
    assert (place.source, place.kind, place.date) == (POST, "citation", date.timestamp())
    assert links["/i.png"].state == "unverified"


def test_a_draft_is_known_but_never_checked(watch, web):
    host = web.host()
    site = watch.citing(host.url("/a"))
    watch.push(site, "post", url=POST, published=False, links=[host.url("/a"), host.url("/b")])
    watch.sweep(site, everything=True)
    assert (host.seen, watch.links(site), watch.read(lambda db: list(views.pages(db, site)))) == ([], {}, [])
    assert [document.published for document in watch.read(views.documents_at, site, [POST])] == [False]


def test_a_push_replaces_and_only_withdrawing_removes(watch, write):
    write({"a.md": "Words."})
    site = watch.add("a.md", outbound=False)
    watch.push(site, "post", links=["https://a.localhost/"])
    watch.push(site, "post", links=["https://b.localhost/"])
    watch.sweep(site)
    assert list(watch.links(site)) == ["https://b.localhost/"]
    assert withdraw_documents(watch.service, site, ["post", "never pushed"]) == 1
    assert watch.read(views.totals, site) == {}


def test_the_sites_own_media_can_be_left_out(watch):
    site = watch.add(own_media=False)
    watch.push(site, "1", url=POST, links=["/about", "/paper.pdf"], embeds=["/photo", "https://cdn.localhost/i.png"])
    ignored = {url for url, state in watch.states(site).items() if state == "ignored"}
    assert ignored == {"https://blog.localhost/photo", "https://blog.localhost/paper.pdf"}


def test_any_text_can_be_stored(watch):
    site = watch.add()
    long_host = "https://" + ".".join(f"{n:x}" for n in range(10**6, 10**6 + 900)) + ".localhost/"
    odd = ["https://a.localhost/\x00\ud800", "http://[", long_host, "https://ann:sesame@a.localhost/", "x" * 99_999]
    watch.push(site, "\x00\ud800", title="\x00", url=POST, links=odd)
    links = watch.links(site)
    assert len(links) == len(odd)
    assert "sesame" not in str([(url, watch.read(views.occurrences, link)) for url, link in links.items()])


@pytest.mark.parametrize(
    "fields", [{"id": ""}, {"id": "2", "url": "file:///etc"}, {"id": "2", "links": ("/",) * (MAX_LINKS + 1)}]
)
def test_one_bad_document_stops_the_whole_push(watch, fields):
    site = watch.add()
    with pytest.raises(MendlinkError, match="document"):
        push_documents(watch.service, site, [PushedDocument(id="1"), PushedDocument(**fields)])
    assert watch.read(views.document_count, site) == 0


@pytest.mark.parametrize("how", ["withdrawn", "made a draft", "moved"])
def test_the_links_to_a_page_that_goes_are_checked_again(watch, web, how):
    own = web.host({"/crew/": 200, "/other/": 200, "/crew/?utm_source=x": 200})
    site = watch.citing("/crew/#top", "/crew/?utm_source=x", "/other/", base_url=own.url())
    watch.push(site, "crew", url="/crew/")
    watch.sweep(site)
    own.routes = {"/other/": 404}
    if how == "withdrawn":
        withdraw_documents(watch.service, site, ["crew"])
    else:
        watch.push(site, "crew", url="/team/" if how == "moved" else "/crew/", published=how == "moved")
    watch.sweep(site)
    assert [url for url, state in watch.states(site).items() if state == "healthy"] == [own.url("/other/")]
