import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.extract.bare_urls import find_urls, whole_url

H = "https://h.example"


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (f"See {H}/a. Or {H}/b, or {H}/c!", ["/a", "/b", "/c"]),
        (f"({H}/a) [{H}/b] {{{H}/c}} <{H}/d>", ["/a", "/b", "/c", "/d"]),
        (f"({H}/Fig_(fruit)).", ["/Fig_(fruit)"]),
        (f"{H}/?a[0]=1&b[]=2", ["/?a[0]=1&b[]=2"]),
        (f"'{H}/a', \"{H}/b\" {H}/it's", ["/a", "/b", "/it's"]),
        (f"['{H}/a','{H}/b']", ["/a", "/b"]),
        (f"**{H}/a** _{H}/b_ {H}/c_", ["/a", "/b", "/c_"]),
        (f"{H}/a,{H}/b|{H}/c", ["/a", "/b", "/c"]),
        (f"{H}/go?to=1,{H}/b", [f"/go?to=1,{H}/b"]),
        (f"{H}/2020/http://old.example/a", ["/2020/http://old.example/a"]),
        (f"请看{H}/文档。然后（{H}/b）{H}就好", ["/文档", "/b", ""]),
        (f"«{H}/a» {H}/b—and {H}/c🎉 {H}/d→", ["/a", "/b", "/c", "/d"]),
        (f"[{H}/a]({H}/b)", ["/a", "/b"]),
        (f"{H}/a<br>", ["/a"]),
        (f"{H}/users/<name>/keys and {H}/{{id}}", ["/users/<name>/keys", "/{id}"]),
    ],
)
def test_a_url_ends_where_a_reader_would_end_it(text, paths):
    assert [url for _, url in find_urls(text)] == [H + path for path in paths]


@pytest.mark.parametrize(
    "text", ["http:// or https://.", "https://...", "http://host:port/", "http://[server]/a", f"git+{H}/a.git"]
)
def test_prose_about_urls_holds_none(text):
    assert list(find_urls(text)) == []


def test_addresses_and_credentials_are_not_taken_for_prose():
    urls = ["http://[::1]:8080/a", "http://me:secret@h.example/", "HTTP://H.EXAMPLE:81"]
    assert [url for _, url in find_urls(" ".join(urls))] == urls


@pytest.mark.parametrize(
    ("line", "url"),
    [
        (f"  {H}/Apple_Inc.\r", f"{H}/Apple_Inc."),
        (f"{H}/a,", f"{H}/a"),
        (f"{H}/files/Annual report (2).pdf", f"{H}/files/Annual report (2).pdf"),
        (f"{H}/a the tide tables", None),
        (f"{H}/a;{H}/b", None),
    ],
)
def test_an_entry_is_a_url_to_its_last_character(line, url):
    assert whole_url(line) == url


@given(st.lists(st.sampled_from([H, "http://", "/", "(", ")", "'", " ", ",", "é", "<a>", "?", "_", "\n", "|"])))
def test_each_url_is_at_its_offset_and_after_the_last(pieces):
    text, done = "".join(pieces), 0
    for at, url in find_urls(text):
        assert at >= done and text.startswith(url, at)
        done = at + len(url)
