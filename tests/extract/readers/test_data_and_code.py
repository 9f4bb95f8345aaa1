import pytest

from mendlink.extract import formats
from mendlink.extract.splices import apply_splices
from mendlink.repair.edit.editor import Edit, Editor
from tests.support.documents import pointed_at, written

H = "https://h.example"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text", "paths"),
    [
        ("a.json", r'{"a": "https:\/\/h.example\/a?b\u0026c", "d": "See https://h.example/d.\nOr"}', ["a?b&c", "d"]),
        ("a.json", f'{{"$id": "{H}/no", "a": ["{H}/Inc.", "[b]({H}/b)"]}}', ["Inc.", "b"]),
        (
            "a.yml",
            f"a: {H}/Inc. # See {H}/b.\nc: [{H}/c, '{H}/d']\ne: |\n  Read {H}/e.\n",
            ["Inc.", "b", "c", "d", "e"],
        ),
        ("a.yaml", f'a: "{H}/one\\\n  two"\nb: {H}/$VERSION/no\nc: "{H}/*"\nd: {H}/%s\n', ["onetwo"]),
        ("a.toml", f"a = \"{H}/a\"\nb = {{ c = '{H}/c' }}\n", ["a", "c"]),
        ("a.py", f'"""See {H}/a."""\nurl = "{H}/no#x"  # ({H}/b)\n', ["a", "b"]),
        ("a.js", f'get("{H}/no"); // {H}/a\n/* x\n * {H}/b*/ `{H}/no`', ["a", "b"]),
        ("a.rs", f'/// [a]({H}/a)\n/* {H}/b */\nconst A: &str = "{H}/no";', ["a", "b"]),
        ("a.c", f'#define A "{H}/no"\n// {H}/a\n', ["a"]),
        ("a.sh", f"curl {H}/no # {H}/a\n# mendlink: ignore-next-line\n# {H}/no\n", ["a"]),
        ("a.pl", f"# {H}/a\n", ["a"]),
    ],
)
def test_links_are_those_in_values_and_comments(name, text, paths, line_end):
    text = text.replace("\n", line_end)
    content = formats.sniff(text.encode(), name).extract(text, name)
    assert written(content) == [f"{H}/{path}" for path in paths]
    assert set(pointed_at(text, content, 6)) == {"https:"}


def test_each_language_has_a_lexer():
    for extension in formats.CODE.extensions:
        assert not formats.CODE.extract("://", "a" + extension).occurrences


def test_an_edit_keeps_the_escapes_around_it():
    text = r'["\u00e9", "https:\/\/h.example\/old\/a"]'
    (found,) = formats.DATA.extract(text, "a.json").occurrences
    splices = Editor(text, formats.DATA).splices(Edit(found, f"{H}/new/a"))
    assert apply_splices(text, splices) == text.replace("old", "new")
