from hypothesis import given
from hypothesis import strategies as st

from mendlink.extract.patches import Patch, Patched, extract_patched
from mendlink.extract.readers.markdown import extract_markdown


def test_held_text_is_parsed_as_a_word_and_given_back():
    text = 'INCLUDE\n    [a]({{< ref "b" >}}#c)'
    patches = [Patch(0, 7, "# One\n[x](y)\n"), Patch(8, 12, ""), Patch(16, 31)]
    content = extract_patched(text, patches, lambda patched: extract_markdown(patched, "a.md"))
    assert [(one.written, one.line, one.column) for one in content.occurrences] == [
        ("y", 1, 1),
        ('{{< ref "b" >}}#c', 2, 5),
    ]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 6), st.sampled_from(["", "-", "---"]))))
def test_every_kept_character_is_traced_to_its_origin(edits):
    original = "abcdefghijklmnopqrstuvwxyz"
    patched = Patched(original, [Patch(start, start + length, text) for start, length, text in edits])
    assert all(original[patched.origin(at)] == letter for at, letter in enumerate(patched.text) if letter != "-")
