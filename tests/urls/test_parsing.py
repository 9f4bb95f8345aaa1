import ada_url
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mendlink import urls
from mendlink.extract.page import read_page
from mendlink.judge.exchange import Reply
from mendlink.judge.retry_after import requested_wait
from mendlink.judge.robots import Robots

HOSTS = ["a.org", "A.org", "xn--a.org", "1.2.3.4", "01.2.3.4", "1.2.3.256", "a.0x1", "a..org", "-.a", "1.2.3"]
near_misses = st.builds(
    "{}://{}{}/{}".format,
    st.sampled_from(["http", "https"]),
    st.sampled_from(HOSTS),
    st.sampled_from(["", ":80", ":443", ":0", ":080", ":8080", ":65536", ":"]),
    st.text("a./%2eE?#~_&='\\ ", max_size=8),
)


@settings(max_examples=2000)
@given(near_misses.filter(lambda written: not urls.is_placeholder(written)))
def test_the_shortcut_agrees_with_the_url_standard(written):
    target = urls.resolve(written)
    assert (None if target.finding else target.url) == (
        ada_url.normalize_url(written) if ada_url.check_url(written) else None
    )


@given(st.text(), st.sampled_from(["", "http://", "https://a.org/", "//"]))
def test_any_text_resolves_to_something(text, start):
    target = urls.resolve(start + text, "https://base.org/x/")
    assert target.finding or urls.host_of(target.url)


@given(
    st.lists(st.sampled_from(["<p id=a>", "<script>", "</", "<meta http-equiv=refresh content='0;", "\0", "é", "'>"]))
)
def test_any_markup_is_a_page(pieces):
    assert read_page("".join(pieces).encode(), None, "text/html").ids <= {"a"}


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("mailto:a@b.org", "other-scheme"),
        ("https://${HOST}/a", "placeholder"),
        ("https://a.org/{{x}}", "placeholder"),
        ("https://a.org/{}", "placeholder"),
        ("http://a.org:port/", "invalid-url"),
        ("https://a.org/" + "x" * urls.MAX_URL_LENGTH, "invalid-url"),
    ],
)
def test_what_the_text_alone_tells(written, reason):
    assert urls.resolve(written).finding.reason == reason


def test_example_names():
    assert all(map(urls.is_example, ["https://example.com/", "http://a.example.org:81/", "http://u@a.example/"]))
    assert not any(map(urls.is_example, ["https://myexample.com/", "https://example.com.au/", "http://a.org/b.test/"]))


@pytest.mark.parametrize(
    ("head", "seconds"),
    [
        ("retry-after: 7", 7),
        ("Retry-After: Wed, 21 Oct 2015 07:28:30 GMT\nDate: Wed, 21 Oct 2015 07:28:00 GMT", 30),
        ("x-ratelimit-remaining: 0\nx-ratelimit-reset: 1800000042", 42),
        ("retry-after: soon", None),
        ("retry-after: ²", None),
    ],
)
def test_how_long_a_host_asks_to_be_left(head, seconds):
    assert requested_wait(Reply(429, "\n" + head), 1_800_000_000) == seconds


@pytest.mark.parametrize(
    ("line", "delay"), [("Crawl-delay: 0.5", 0.5), ("Crawl-delay: 9999", 10), ("Crawl-delay: nan", 0)]
)
def test_crawl_delay_is_capped(line, delay):
    assert Robots(Reply(200, "", f"\ufeffUser-agent: *\r\n{line}".encode())).crawl_delay == delay
