from pathlib import Path

import pytest

from scripts.try_wording import flags_of, samples, short_page
from tests.support.checking import finding_of
from tests.support.programs import missing
from tests.support.web import page


@pytest.mark.parametrize("manual", ["python3.11", "postgresql-doc-15"])
def test_no_rule_flags_the_pages_or_headings_of_a_real_manual(manual):
    folder = Path("/usr/share/doc", manual, "html")
    if not folder.is_dir():
        missing(f"needs Debian's documentation of {manual}")
    results = {name: flags_of(body) for name, body in samples(folder)}
    assert len(results) > 2000
    assert {name: flags for name, flags in results.items() if flags} == {}


@pytest.mark.parametrize(
    "title", ["IIS7 rewrite rules", "Apache2 Ubuntu default page explained", "Login forms that work"]
)
def test_no_rule_flags_a_post_about_its_subject(title):
    assert flags_of(short_page(title)) == []


def test_a_post_with_the_very_title_of_a_default_page_is_fine_on_a_living_site(web):
    post = '<title>Welcome to nginx!</title><p>Why you see it. <a href="/">Home</a>'
    assert finding_of(web.host({"/": page("Blog"), "/a": post}).url("/a")).reason == "ok"
    assert finding_of(web.host(otherwise=post).url("/a")).reason == "default-page"
