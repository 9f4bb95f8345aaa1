import pytest

from mendlink.urls.invisible import invisible_character
from tests.support.checking import report_of
from tests.support.web import page


@pytest.mark.parametrize("character", "\u200b\xa0\xad\ufeff\u200e\u202c\u2060\u200d")
def test_it_is_named_as_the_cause_when_a_link_fails(web, write, character):
    host = web.host({"/": page("Home"), "/tides": page("Tides")})
    links = [f"{host.url('/tides')}{character}", f"b{character}.md", f"b.md{character}", f"b.md#ti{character}des"]
    write({"a.md": " ".join(f"[a]({link})" for link in links), "b.md": "# Tides"})
    details = [link.detail for link in report_of("a.md").failures]
    assert len(details) == len(links)
    assert all(f"invisible character U+{ord(character):04X}" in detail for detail in details)


def test_it_is_found_when_percent_encoded():
    assert invisible_character("a%E2%80%8B", "https://h.example/a%E2%80%8B") == "U+200B (zero width space)"


def test_one_that_does_no_harm_is_not_blamed():
    assert invisible_character("https://h\xad.example/a", "https://h.example/a") is None
    assert invisible_character("می\u200cرود", "file:///می\u200cرود") is None
