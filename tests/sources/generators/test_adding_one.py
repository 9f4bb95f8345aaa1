"""The manual's example of a new generator works as it is written."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from mendlink.sources.generator_table import GENERATORS, Generator
from mendlink.sources.generators import detect
from tests.support.documents import Scan

MANUAL = Path(__file__).parents[3] / "docs/generators.md"


@pytest.fixture(autouse=True)
def tide(monkeypatch):
    module = ModuleType("mendlink.sources.generators.tide")
    section = MANUAL.read_text(encoding="utf-8").partition("## Adding a generator")[2]
    exec(re.search(r"```python\n(.*?)```", section, re.S)[1], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr(detect, "GENERATORS", [*GENERATORS, Generator("Tide", ("tide.toml",), module="tide")])


def test_a_model_of_data_alone_gives_routes_anchors_and_doubts(write):
    fine = ["/docs/sea/", "sea/README.md", "sea/tides.md#low_tide", "../sea/tides/", "/docs/boat.png", "/docs/old"]
    gone = ["sea/gone.md", "../README.md", "sea/tides.md#low-tide", "https://t.example/docs/gone/", "/docs/gone.png"]
    unsure = ["/docs/tags/sea/", "api.md#tide.height"]
    write({"tide.toml": "url = 'https://t.example/docs/'", "assets/_redirects": "/docs/old /docs/sea/"})
    write({"pages/sea/README.md": "", "pages/sea/tides.md": "## Low tide", "pages/api.md": "::: api"})
    write(
        {
            "pages/a.md": " ".join(f"[x]({link})" for link in fine + gone + unsure),
            "assets/boat.png": "",
            "README.md": "",
        }
    )
    found = Scan()
    assert (found.ok, found.broken, found.unverified) == (fine, gone, unsure)
    assert found.targets["/docs/tags/sea/"].finding.detail == "Tide may make it; check the built site."
    assert found.documents["pages/sea/tides.md"].url == "https://t.example/docs/sea/tides/"
    assert "Found Tide (tide.toml): its rules apply to pages" in found.notes


def test_raw_html_from_the_root_names_a_route_and_not_a_source(write):
    write({"tide.toml": "", "pages/b.md": "", "pages/a.md": '[b](/b.md) <a href="/b.md">b</a> <a href="/b/">b</a>'})
    assert [target.finding.verdict for _, target in Scan().links] == ["ok", "broken", "ok"]
