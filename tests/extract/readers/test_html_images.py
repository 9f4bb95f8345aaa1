import pytest

from mendlink.extract.formats import HTML
from mendlink.extract.readers.html import extract_html
from mendlink.extract.splices import apply_splices
from mendlink.model import Kind
from mendlink.repair.edit.editor import Edit, Editor
from tests.support.documents import written


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ('<meta property="og:image" content=" a.png"><meta name="twitter:image" content="/b">', ["a.png", "/b"]),
        ('<meta name="image" property="og:image" content="a.png">', ["a.png"]),
        ('<meta property="og:image:alt" content="no"><meta property="og:image" content="">', []),
        ('<img data-src="a.png" src="b.gif"><a href="c">', ["b.gif", "a.png", "c"]),
        (
            '<source data-srcset="a.png 1x,/w_1,h_2/b.png 2x, c.png, d.png">',
            ["a.png", "/w_1,h_2/b.png", "c.png", "d.png"],
        ),
        ('<img src="a.png" data-src="a.png">', ["a.png"]),
        ('<img data-src="holder.js/30x20" data-lazy="true" data-original="12.5"><div data-src="no.js">', []),
    ],
)
def test_previews_and_lazy_images_are_links(text, links):
    assert written(extract_html(text, "a.html")) == links


@pytest.mark.parametrize(
    "text", ['<meta property="og:image" content="a.png">', '<img data-src="a.png" data-srcset="a.png 1x">']
)
def test_they_are_embeds_that_can_be_edited(text):
    (found,) = extract_html(text, "a.html").occurrences
    assert found.kind is Kind.EMBED
    assert apply_splices(text, Editor(text, HTML).splices(Edit(found, "b.png"))) == text.replace("a.png", "b.png")
