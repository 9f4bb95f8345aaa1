"""With the real model, from the folder in TEST_MODEL_DIR; docs/suggesting.md says how to download it."""

import json
import os

import pytest
from click.testing import CliRunner

from mendlink import WSGIMiddleware
from mendlink.cli.main import cli
from mendlink.heal.pages.embeddings import Embedder, TextEmbedding
from mendlink.model import MendlinkError
from mendlink.settings.suggest import SuggestSettings
from mendlink.suggest.pages import SitePage
from mendlink.suggest.suggester import Suggester
from tests.support.healing import settle, suggested
from tests.support.programs import missing

MODEL_DIR = os.path.abspath(os.environ["TEST_MODEL_DIR"]) if os.environ.get("TEST_MODEL_DIR") else None
PAGES = [
    SitePage("/careers/", "Careers", "We are hiring engineers and designers. Come and work with us."),
    SitePage("/plans/", "Plans", "Subscriptions start at five dollars a month."),
    SitePage("/help/sign-in/", "Trouble signing in", "Reset your credentials if you are locked out."),
    SitePage("/blog/sourdough/", "Sourdough", "Flour, water, salt and a hot oven."),
]


@pytest.fixture
def settings():
    if not MODEL_DIR:
        missing("needs a copy of Xenova/all-MiniLM-L6-v2 in the folder TEST_MODEL_DIR")
    return SuggestSettings(model_dir=MODEL_DIR, cache_dir="cache")


def test_a_page_that_shares_no_word_is_found_but_not_redirected_to(settings):
    by_words, by_meaning = Suggester(PAGES), Suggester(PAGES, Embedder(settings))
    for path, page in ("/job-vacancies", PAGES[0]), ("/forgot-password", PAGES[2]), ("/baking-bread", PAGES[3]):
        assert by_words.suggest(path).candidates == ()
        assert by_meaning.suggest(path).candidates[0].path == page.path
        assert by_meaning.suggest(path).redirect is None
    assert by_meaning.suggest("/carreers").redirect == "/careers/"
    assert by_meaning.suggest("/neutron-star-collisions").candidates == ()


def test_only_changed_pages_go_through_the_model_again(settings, monkeypatch):
    before = Embedder(settings)(PAGES)("jobs")
    embedded, embed = [], TextEmbedding.embed
    monkeypatch.setattr(TextEmbedding, "embed", lambda self, texts, **_: embedded.extend(texts) or embed(self, texts))
    likeness = Embedder(settings)([*PAGES[:3], SitePage("/blog/sourdough/", "Rye", "Darker.")])
    assert embedded == ["Rye. Darker."]
    assert likeness("jobs")[:3] == pytest.approx(before[:3], abs=1e-5)


@pytest.mark.parametrize("obstacle", ["cache/minilm-vectors.msgpack", "cache"])
def test_a_damaged_or_unwritable_cache_costs_only_time(settings, write, obstacle):
    write({obstacle: "nonsense"})
    likeness = Embedder(settings)(PAGES)("jobs")
    assert max(likeness) == likeness[0]


def test_the_command_uses_the_model_only_when_told_to(settings, write):
    write({"pages": "/careers/\n/plans/\n"})

    def found(*flags):
        result = CliRunner().invoke(cli, ["suggest", "--pages", "pages", "--format", "json", "/jobs", *flags])
        return [candidate["path"] for candidate in json.loads(result.stdout)["suggestions"][0]["candidates"]]

    assert found() == []
    assert found("--semantic", "--model-dir", settings.model_dir)[0] == "/careers/"


def test_a_folder_without_the_model_is_named():
    with pytest.raises(MendlinkError, match=r"nowhere is not a copy .* lacks onnx/model\.onnx"):
        Embedder(SuggestSettings(model_dir="nowhere"))


def test_the_middleware_suggests_by_meaning(settings, site):
    def nothing(environ, start_response):
        start_response("404 Not Found", [])
        return []

    pages = [{"path": page.path, "title": page.title, "text": page.text} for page in PAGES]
    app = site.heal(WSGIMiddleware, nothing, pages=pages, semantic=True, model_dir=settings.model_dir)
    settle(app)
    assert next(iter(suggested(site.client(site.serve_wsgi(app)).get("/job-vacancies")))) == "/careers/"
