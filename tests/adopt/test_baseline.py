import json
from pathlib import Path

import pytest

from mendlink.adopt import baseline
from mendlink.adopt.baseline import apply_baseline, write_baseline
from mendlink.model import MendlinkError, Problem, Reason
from tests.support.reports import at, link, report, varied

OLD = "https://h.test/old"


def dead(*places):
    return link(OLD, Reason.NOT_FOUND, *places)


def after(first, second):
    write_baseline(first, "b.json")
    return apply_baseline(second, "b.json")


def entries():
    return json.loads(Path("b.json").read_bytes())["links"]


def test_only_new_breakage_fails():
    old, new = after(report(dead()), report(dead(), link("https://h.test/new"))).links
    assert (old.fails, old.excuse, old.verdict) == (False, "It is in the baseline.", "broken")
    assert (new.fails, new.excuse) == (True, "")


@pytest.mark.parametrize("now", [dead(at(line=90, column=2)), dead(at("renamed.md")), link(OLD, Reason.TIMEOUT)])
def test_a_link_may_move_or_fail_in_another_way(now):
    assert after(report(dead()), report(now)).exit_code == 0


def test_spreading_a_known_dead_link_fails_and_the_new_place_comes_first():
    (found,) = after(report(dead(at("a.md"))), report(dead(at("a.md"), at("b.md")))).failures
    assert [place.source for place in found.occurrences] == ["b.md", "a.md"]
    assert found.detail.endswith("It is new at b.md:3:9.")


def test_a_new_page_of_a_crawled_site_may_repeat_its_template():
    pages = at("https://site.test/a"), at("https://site.test/b")
    assert after(report(dead(pages[0])), report(dead(*pages))).exit_code == 0


def test_the_file_is_sorted_and_holds_what_fails_or_is_merely_excused():
    write_baseline(varied(), "b.json")
    assert json.loads(Path("b.json").read_bytes())["version"] == 1
    assert list(entries().items()) == [
        ("https://h.test/busy", []),
        ("https://h.test/old", ["docs/a.md"]),
        ("https://h.test/one", ["docs/a.md", "docs/b c.md"]),
        ("https://h.test/two", ["docs/a.md"]),
    ]


def test_it_serves_another_clone_from_any_folder(write, tmp_path, monkeypatch):
    write({"one/.git": "", "two/.git": "", "two/docs/a.md": ""})

    def missing(clone, source):
        return report(link((tmp_path / clone / "docs/née.md").as_uri(), Reason.MISSING_FILE, at(source)))

    monkeypatch.chdir(tmp_path / "one")
    write_baseline(missing("one", "docs/a.md"), "b.json")
    assert entries() == {"docs/née.md": ["docs/a.md"]}
    monkeypatch.chdir(tmp_path / "two/docs")
    assert apply_baseline(missing("two", "a.md"), "../../one/b.json").exit_code == 0


def test_a_password_is_not_written():
    secret = report(link("https://me:secret@h.test/"))
    assert after(secret, secret).exit_code == 0
    assert list(entries()) == ["https://h.test/"]


@pytest.mark.parametrize("now", [report(), report(link(OLD, Reason.OK))])
def test_an_entry_that_is_no_longer_needed_is_noted_and_then_dropped(now):
    (note,) = after(report(dead()), now).notes
    assert f"1 link ({OLD})" in note
    write_baseline(now, "b.json")
    assert entries() == {}


@pytest.mark.parametrize("reason", [Reason.OFFLINE, Reason.BOT_WALL])
def test_an_entry_that_this_run_could_not_judge_is_kept(reason):
    undecided = report(link(OLD, reason))
    assert after(report(dead()), undecided).notes == ()
    write_baseline(undecided, "b.json")
    assert list(entries()) == [OLD]


@pytest.mark.parametrize("fields", [{"interrupted": True}, {"problems": (Problem("docs", "Missing.", fatal=True),)}])
def test_an_incomplete_run_does_not_replace_the_baseline(fields):
    write_baseline(report(dead()), "b.json")
    with pytest.raises(MendlinkError, match="incomplete"):
        write_baseline(report(**fields), "b.json")
    assert list(entries()) == [OLD]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows_is_read(write, encoding):
    write_baseline(report(dead()), "b.json")
    write({"b.json": Path("b.json").read_text().replace("\n", "\r\n").encode(encoding)})
    assert apply_baseline(report(dead()), "b.json").exit_code == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# Read me", "not a baseline"),
        ('{"version": 1, "links": []}', "not a baseline"),
        ('{"version": 2, "entries": 1}', "version 1, not 2"),
        ("[" * 5000, "not a baseline"),
        (" " * 9000, "at most"),
    ],
    ids=["prose", "a report", "newer", "deep", "huge"],
)
def test_another_file_is_neither_used_nor_overwritten(write, monkeypatch, content, message):
    monkeypatch.setattr(baseline, "MAX_BYTES", 8000)
    write({"b.json": content})
    for use in apply_baseline, write_baseline:
        with pytest.raises(MendlinkError, match=message):
            use(report(), "b.json")
    assert Path("b.json").read_text() == content


def test_a_missing_baseline_or_folder_is_told():
    with pytest.raises(MendlinkError, match="--write-baseline"):
        apply_baseline(report(), "b.json")
    with pytest.raises(MendlinkError, match="cannot write the baseline"):
        write_baseline(report(), "missing/b.json")
