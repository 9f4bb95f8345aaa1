import pytest

from mendlink import urls
from mendlink.model import Reason


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("", "no e-mail address"),
        ("%20?", "no e-mail address"),
        ("//ann@h.example", "no //"),
        ("ann", "no @"),
        ("ann.h.example?subject=a", "no @"),
        ("https://h.example/contact", "no @"),
        ("ann@@h.example", "more than one @"),
        ("ann@h.example bob@h.example", "more than one @"),
        ("ann@h.example,bob", "no @"),
        ("@h.example", "before the @"),
        ("mailto:ann@h.example", "before the @"),
        ("ann@", "after the @"),
        ("ann@h..example", "after the @"),
        ("ann@h.example.", "after the @"),
        ("ann@h.example/", "after the @"),
        ("ann@h.example&subject=a", "follows &"),
    ],
)
def test_a_malformed_address_is_invalid(rest, cause):
    finding = urls.resolve(f"mailto:{rest}").finding
    assert finding.reason is Reason.INVALID_URL
    assert cause in finding.detail


@pytest.mark.parametrize(
    "rest",
    [
        *("ann+a@h.example?cc=b@h.example", "?subject=Tides", "ann%40h.example", " ann@h.example", "root@localhost"),
        *("a@h.example,%20b@h.example;", "Ann%20Lee%20<ann@h.example>", '"a@b"@h.example', "zoë@bücher.example"),
        *("ann[at]h.example", "ann at h dot example", "ann(AT)h.example", "ann_at_h.example", "ann@h[.]example"),
        *("{{ site.email }}", "$EMAIL", "[email protected]", "your-email", "YOUR_NAME", "o'hara@h.example"),
    ],
)
def test_usable_obfuscated_and_placeholder_addresses_are_skipped(rest):
    assert urls.resolve(f"mailto:{rest}").finding.reason is Reason.OTHER_SCHEME


def test_an_address_is_not_hidden_as_if_it_were_a_password():
    assert urls.without_credentials("mailto://ann@h.example") == "mailto://ann@h.example"
