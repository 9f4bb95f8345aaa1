import codecs
import json
import subprocess
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mendlink.repair.edit.diff import unified_diff
from mendlink.repair.edit.editor import Edit
from mendlink.repair.edit.rewriting import rewrite
from mendlink.settings.check import CheckSettings
from mendlink.sources.files import absolute
from mendlink.sources.workspace import Workspace
from tests.support.programs import need

OLD, PREFIX = "http://old.test/a", "https://archive.test/web/2008/"


def rewritten(name, data, new=lambda written: PREFIX + written, attributes=None):
    """Every link that starts with OLD is changed."""
    read = partial(Workspace([], CheckSettings()).read, absolute(name))
    links = [link for link in read(data).content.occurrences if link.written.startswith(OLD)]
    return rewrite(data, [Edit(link, new(link.written), attributes or {}) for link in links], read)


def marked(text, prefix):
    """`^` marks where a prefix belongs, and `@` stands for the link."""
    return text.replace("^", prefix).replace("@@", "\0").replace("@", OLD).replace("\0", "@")


LINKS = {
    "a.md": [
        "[a](^@)",
        '[@](^@ "@")',
        "[a](<^@ b>)",
        "[a](\n  ^@\n  'T')",
        "> [a](\n> ^@)",
        "[![@](^@)](^@)",
        "[`](@)` \\] [b]](^@)",
        "[a](^@_(b)) [c](^@\\)) [d](^@?x&amp;y)",
        "<^@> (^@). **^@/__init__.py**",
        "[a][r] [r][] [r]\n\n[r]:\n  <^@> '@'",
        "| a |\n|---|\n| [b](^@) |",
        "- a\n\n  <a title='@' href='^@'>@</a>",
        '<div>\n<img alt="@" src=^@>\n</div>',
        "`@`\n\n    [a](@)\n\n<!-- [a](@) -->\n\n$[a](@)$",
        "<!-- mendlink: ignore-next-line -->\n[a](@)",
        "a[^1]\n\n[^1]: [a](^@)".replace("[^1]", "[\1" + "1]"),
    ],
    "a.mdx": [
        '<Link title="@" to="^@">a</Link>',
        "<Card\n  icon={<I a='>' />}\n  href={'^@'}\n/>",
        "<Tabs>\n    [a](^@)\n</Tabs>",
        "import a from '@'\n\n{/* [a](@) */}",
    ],
    "a.html": [
        '<A title="@" data-href="@" HREF = "^@" href="@">@</A>',
        "<a\nhref=^@>a</a>",
        "<a href=' ^@?x=1&amp;y=2&copy=3&#38;z '>a</a>",
        '<a href="^&#104;ttp://old.test/a">a</a>',
        '<img src="^@" srcset="^@ 1x,^@/b 2x">',
        "<p style='background: url(&quot;^@&quot;)'>a</p>",
        "<style>/* url(@) */ a { background: url(^@) }</style>",
        "<b><a href='^@'><p>a</b>b</p></a>",
        '<!-- <a href="@"> --><script>"<a href=\'@\'>"</script>',
        '<video poster="^@" src="^@/b"></video>',
    ],
    "a.rst": [
        "`@ <^@>`_ and `<^@/b>`__",
        "`a\nb <^@/wrapped\n/on>`_",
        ".. _a: ^@\n.. _`b: c`:\n   ^@\n.. __: ^@\n\n__ ^@",
        ".. image:: ^@.png\n   :alt: @\n   :target: ^@",
        ".. |a| image:: ^@",
        "See ^@. ``@``\n\n::\n\n   @\n\nend",
        "=== ===\na   ^@\n=== ===",
        ".. toctree::\n\n   Title <^@>",
    ],
    "a.adoc": [
        "^@[@] and link:^@/b[a\nb,window=_blank]",
        "See ^@. (^@/b) <^@/c> *^@/d* `@` \\@ +@+",
        "link:++^@/a__b__c++[a] ^@?x=1&amp;y=2[]",
        'image::^@.png[@,link="^@/a,b"]',
        "[link=^@]\nimage::^@.svg[]",
        "image:^@.png[a] ^@[image:^@.gif[]]",
        "|===\n|^@[a]|^@\na|\n----\n@\n----\n|===",
        "* a ^@[b]\n+\n....\n@[c]\n....",
        "// @[a]\n\n////\n@\n////\n\n++++\n@\n++++\n\n[source]\n@\n\n @",
        ":home: @\n:cited: ^@[a]",
        "ifdef::a[^@[b]]\ninclude::^@[]",
        "a footnote:[See ^@[b].]",
    ],
    "a.css": [
        '@@import "^@";',
        "@@import url( '^@' );",
        "a { background: URL(^@\\(1\\)) /* url(@) */ }",
        'a { content: "@"; background: image-set("^@" 1x, url("^@/b") 2x) }',
    ],
    "a.txt": ["^@", "See ^@, (^@/b) and <^@/c>.", "'^@'"],
}


def source(template, prefix):
    return marked(template, prefix).replace("\1", "^")


def in_notebook(text, **options):
    cells = [
        {"cell_type": "code", "source": [f"'{OLD}'"], "outputs": [{"text": [f'"source": "[a]({OLD})"']}]},
        {"source": text.splitlines(keepends=True), "cell_type": "markdown"},
        {"cell_type": "markdown", "source": text, "metadata": {}},
    ]
    return json.dumps({"cells": cells, "metadata": {}}, **options)


@pytest.mark.parametrize(("name", "template"), [(name, each) for name in LINKS for each in LINKS[name]])
def test_only_the_destination_changes(name, template):
    result = rewritten(name, source(template, "").encode())
    assert (result.data.decode(), result.refused) == (source(template, PREFIX), {})


DECLARATIONS = {"a.html": '<meta charset="{}">', "a.css": '@charset "{}";'}
BOMS = {"utf-8": [b"", codecs.BOM_UTF8], "utf-16-le": [codecs.BOM_UTF16_LE], "utf-16-be": [codecs.BOM_UTF16_BE]}
PROSE = {
    "windows-1252": "café – €",
    "shift_jis": "潮表ソ",
    "koi8-r": "прилив",
    "gb18030": "潮🌊",
    "iso-2022-jp": "潮表",
}


@st.composite
def documents(draw):
    """A file's name, its bytes, and the bytes that it must have afterwards."""
    name = draw(st.sampled_from([*LINKS, "a.ipynb"]))
    encoding = draw(st.sampled_from([*BOMS, *(PROSE if name in DECLARATIONS else ())]))
    prose = st.text(PROSE.get(encoding, "é潮🌊\u2028\x85\x0c") + " ab", max_size=12).map(lambda text: f"x{text}x")
    if name == "a.css":
        prose = prose.map("/* {} */".format)
    links = st.sampled_from(LINKS.get(name, LINKS["a.md"]))
    pieces = draw(st.lists(st.one_of(prose, links), min_size=1, max_size=8, unique=True))
    template = DECLARATIONS.get(name, "").format(encoding) + "\n\n".join(pieces) + draw(st.sampled_from(["", "\n"]))
    ends = draw(st.sampled_from([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]]))
    bom = draw(st.sampled_from(BOMS.get(encoding, [b""])))
    style = {"indent": draw(st.sampled_from([None, 1])), "ensure_ascii": draw(st.booleans())}
    # A byte that is invalid in the encoding must survive too.
    stray = draw(st.sampled_from([b"", b"\xff"])) if encoding in ("utf-8", "shift_jis") and name != "a.ipynb" else b""

    def saved(prefix):
        text = source(template, prefix)
        *lines, last = (in_notebook(text, **style) if name == "a.ipynb" else text).split("\n")
        text = "".join(line + ends[number % len(ends)] for number, line in enumerate(lines)) + last
        return bom + text.encode(encoding).replace(b"x ", b"x" + stray + b" ")

    return name, saved(""), saved(PREFIX)


@settings(max_examples=400)
@given(documents())
def test_all_bytes_outside_the_destinations_are_unchanged(document):
    name, before, after = document
    result = rewritten(name, before)
    assert (result.data, result.refused) == (after, {})


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(document=documents(), unlink=st.booleans(), stem=st.sampled_from(["a", "a b", "é", "a'b"]))
def test_git_applies_the_diff(document, unlink, stem):
    name, before, _ = document
    result = rewritten(name, before, lambda written: None if unlink else PREFIX + written)
    if result.splices:
        file = Path(stem + name)
        file.write_bytes(before)
        diff = b"".join(unified_diff(file.name, before, result.splices))
        subprocess.run([need("git"), "apply", "--whitespace=nowarn"], input=diff, check=True)
        assert file.read_bytes() == result.data


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.md", "[a](@)", '[a](http://new.test/%28x%20\'y%7C?a=1&b="2"&amp;lt;)'),
        ("a.md", "[a](<@>)", '[a](<http://new.test/(x \'y%7C?a=1&b="2"&amp;lt;>)'),
        ("a.html", '<a href="@">', '<a href="http://new.test/(x \'y|?a=1&amp;b=&quot;2&quot;&amp;lt;">'),
        ("a.html", "<a href='@'>", "<a href='http://new.test/(x &#39;y|?a=1&amp;b=\"2\"&amp;lt;'>"),
        ("a.html", "<a href=@>", "<a href=http://new.test/(x%20%27y|?a=1&amp;b=%222%22&amp;lt;>"),
        ("a.css", "a{b:url(@)}", "a{b:url(http://new.test/%28x%20%27y|?a=1&b=%222%22&lt;)}"),
        ("a.rst", "`a <@>`_", '`a <http://new.test/(x%20\'y|?a=1&b="2"&lt;>`_'),
    ],
)
def test_a_new_destination_is_escaped_as_its_place_needs(name, before, after):
    result = rewritten(name, marked(before, "").encode(), lambda _: 'http://new.test/(x \'y|?a=1&b="2"&lt;')
    assert result.data.decode() == after


def test_an_indented_rst_target_ends_before_the_next():
    text = "   .. _a: {}\n   .. _b: b.html\n"
    assert rewritten("a.rst", text.format(OLD).encode(), lambda _: "c.html").data.decode() == text.format("c.html")


def test_a_letter_that_the_encoding_lacks_is_percent_encoded():
    page = '<meta charset="windows-1252"><a href="{}">'
    result = rewritten("a.html", page.format(OLD).encode(), lambda _: "潮.html")
    assert result.data.decode() == page.format("%E6%BD%AE.html")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.md", 'x [a *b*](@ "T)") y [![i](i.png)](<@>)', "x a *b* y ![i](i.png)"),
        ("a.md", "[a][R] `[r]` [r][] [r]\n\n[r]: @\n  'T'\n[s]: s\n", "a `[r]` r r\n\n[s]: s\n"),
        ("a.html", "<p><a class=x href='@'><b>a</b><!-- </a> --></A >.", "<p><b>a</b><!-- </a> -->."),
        ("a.html", '<a id="x" href="@">a</a><a href=@>b', '<a id="x">a</a><a>b'),
        ("a.rst", "See `low\ntide <@>`_.", "See low\ntide."),
        ("a.md", "- [1. Tides](@) [2. Knots](@)\n\n[# a](@)\n\n[*b*](@)", "- 1\\. Tides 2. Knots\n\n\\# a\n\n*b*"),
        ("a.md", "> [- a][r]\n\n[r]: @\n", "> \\- a\n\n"),
        ("a.rst", "`1. Tides <@>`__ `2. Knots <@>`__", "\\1. Tides 2. Knots"),
    ],
)
def test_unlinking_leaves_the_text(name, before, after):
    assert rewritten(name, marked(before, "").encode(), lambda _: None).data.decode() == after


@pytest.mark.parametrize(
    ("name", "text", "new"),
    [
        ("a.md", "<@> @ [@](@)", None),
        ("a.md", "[r] ![r]\n\n[r]: @", None),
        ("a.rst", "`tide <@>`_ and tide_", None),
        ("a.md", "# @", PREFIX),
        ("a.rst", "+-------------------+\n| @ |\n+-------------------+", PREFIX),
        ("a.rst", "================= ===\n@ b\n================= ===", PREFIX),
    ],
)
def test_an_edit_that_would_do_harm_is_refused(name, text, new):
    data = marked(text, "").encode()
    result = rewritten(name, data, lambda _: new)
    assert (result.data, bool(result.refused)) == (data, True)


def test_one_refused_edit_does_not_hold_up_the_others():
    template = "[a](^@/1) [b](^@/2)\n\n# @\n\n[c](^@/3)"
    result = rewritten("a.md", marked(template, "").encode())
    assert (result.data.decode(), len(result.refused)) == (marked(template, PREFIX), 1)


def test_attributes_are_added_once_and_escaped():
    before = f'<a href="{OLD}" data-a="kept" />'
    result = rewritten("a.html", before.encode(), attributes={"data-a": "new", "data-b": '"&'})
    assert result.data.decode() == f'<a href="{PREFIX}{OLD}" data-a="kept" data-b="&quot;&amp;" />'
