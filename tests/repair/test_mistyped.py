from tests.support.fixing import fix, text_of
from tests.support.wayback import Wayback


def test_a_mistyped_scheme_is_corrected(write):
    write({"a.md": "[a](htps://h.example/a) [b](https://https://h.example/b) [c](malito:ann@h.example)\n"})
    fix("--write", "a.md")
    assert text_of("a.md") == "[a](https://h.example/a) [b](https://h.example/b) [c](mailto:ann@h.example)\n"


def test_malformed_links_are_not_taken_for_dead_ones(web, write):
    text = "[a](mailto:ann) [b](mailto://ann@h.example) [c]() [the fees][fee-table]\n"
    write({"a.md": text})
    fix("--write", "--unlink", f"--archive-url={Wayback(web).settings['archive_url']}", "a.md")
    assert text_of("a.md") == text


def test_an_address_that_may_be_a_programs_own_is_left_alone(write):
    text = "[a](htsp://tv:9982/x) [b](htps://tv/x) [c](httpd://h.example:9982/x)\n"
    write({"a.md": text})
    fix("--write", "a.md")
    assert text_of("a.md") == text
