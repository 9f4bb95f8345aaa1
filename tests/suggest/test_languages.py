import pytest

from mendlink.suggest.pages import SitePage
from mendlink.suggest.suggester import Suggester

NAMES = ["docs/installation/", "docs/configuration/", "pricing/"]


def site(*prefixes, extra=()):
    return Suggester([*(SitePage(prefix + name) for prefix in prefixes for name in NAMES), *map(SitePage, extra)])


@pytest.mark.parametrize("main", ["/", "/en/"])
@pytest.mark.parametrize(
    ("path", "language", "prefix"),
    [
        ("/de/docs/instalation", None, "/de/"),
        ("/de/docs/instalation", "pt", "/de/"),
        ("/de-AT/docs/installation", None, "/de/"),
        ("/docs/instalation", "de-CH", "/de/"),
        ("/docs/instalation", "pt", "/pt-br/"),
        ("/docs/instalation", "de;q=0.5, pt-BR;q=0.8", "/pt-br/"),
        ("/docs/instalation", "de;q=0", None),
        ("/docs/instalation", "en-US,en;q=0.9,de;q=0.8", None),
        ("/docs/instalation", "ja", None),
        ("/docs/instalation", None, None),
    ],
)
def test_suggestions_stay_within_the_visitors_language(main, path, language, prefix):
    suggestion = site(main, "/de/", "/pt-br/").suggest(path, language)
    prefix = prefix or main
    assert suggestion.redirect == prefix + "docs/installation/"
    assert {candidate.path for candidate in suggestion.candidates} <= {prefix + name for name in NAMES}


def test_a_second_wish_counts_when_the_site_is_known_to_lack_the_first():
    assert site("/en/", "/de/").suggest("/pricing", "ja,de;q=0.5").redirect == "/de/pricing/"


def test_pages_may_declare_their_language():
    suggester = Suggester([SitePage("/a/download", language="en-GB"), SitePage("/b/download", language="de")])
    assert [each.path for each in suggester.suggest("/download", "de").candidates] == ["/b/download"]
    assert [each.path for each in suggester.suggest("/download", "en").candidates] == ["/a/download"]
    assert len(suggester.suggest("/download").candidates) == 2


def test_an_untranslated_page_is_offered_but_not_forced_on_the_visitor():
    suggestion = site("/", "/de/", extra=["/security-advisories/"]).suggest("/de/security-advisories/")
    assert suggestion.candidates[0].path == "/security-advisories/"
    assert suggestion.redirect is None


def test_a_browsers_language_does_not_hide_the_page_that_a_link_meant():
    suggester = site("/", "/de/", extra=["/docs/security-advisories/"])
    assert suggester.suggest("/docs/security-advisores", "de").redirect == "/docs/security-advisories/"


def test_a_name_that_only_another_language_has_is_offered():
    suggestion = site("/en/", "/de/", extra=["/de/impressum/"]).suggest("/impressum")
    assert suggestion.candidates[0].path == "/de/impressum/"


def test_a_folder_that_only_looks_like_a_language_is_searched():
    suggester = site("/", extra=["/it/password-reset/", "/it/printers/"])
    assert suggester.suggest("/helpdesk/password-reset").redirect == "/it/password-reset/"
