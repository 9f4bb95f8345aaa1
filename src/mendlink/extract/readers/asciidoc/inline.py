"""The links and anchors in AsciiDoc's prose. The patterns follow those of Asciidoctor's `rx.rb`."""

import re
from collections.abc import Iterator

from mendlink.extract.bare_urls import find_urls
from mendlink.extract.readers.asciidoc.attributes import CHARACTERS
from mendlink.extract.readers.asciidoc.elements import Anchor, Link, Prose
from mendlink.model.documents import AsciiDocRole as Role

ID = r"(?:[^\W\d]|[:{])[\w:.{}-]{0,500}+"
_TEXT = r"(?:\[(?=(?P<text>(?:\\\]|[^\]]){0,1000}+)\]))"  # Scanning goes on inside it, for an image or an anchor.
_TOKEN = re.compile(
    r"(?=[+$`<\[{hfilxmaps])(?:"
    r"(?P<passthrough>(?P<mark>\+\+\+?|\$\$).{0,2000}?(?P=mark)"
    r"|(?:pass|stem|latexmath|asciimath):[a-z,]{0,60}+\[(?:\\\]|[^\]]){0,2000}+\]"
    r"|(?<![\w;:\\])\+(?=\S).{1,500}?(?<=\S)\+(?!\w))"
    r"|(?<![\w`\"'])(?P<code>`)(?=[^`]{1,500}+`)"
    rf"|\[\[\[?(?P<anchor>{ID})(?:, *(?P<label>[^\]\n]{{1,500}}+))? ?\]\]|anchor:(?P<macro_anchor>{ID})\["
    rf"|\[[\w.%-]{{0,100}}+#(?P<span_id>[\w:-]{{1,500}}+)[^\]\n]{{0,100}}+\](?=[#*_`^~+])"
    r"|<<(?P<short>[\w#/.:{](?:[^,>]|>(?!>)){0,500}+)(?:,(?P<short_text>(?:[^>]|>(?!>)){0,1000}+))?>>"
    r"|(?:(?<![A-Za-z])(?P<macro>link|xref|image):(?:(?P<quote>\+\+\+?|\$\$)(?P<quoted>[^\n]{1,2000}?)(?P=quote)"
    r"|(?P<target>(?<=link:)[^:\s\[][^\s\[]*+|(?<!link:)(?:[^:\s\[]|(?<=xref:):)[^\n\[]{0,500}+(?=\[)))"
    r"|(?P<url>(?:(?:https?|ftp|irc)://|mailto:)[^\s\[\]]++)"
    r"|(?P<attribute>\{(?P<name>\w[\w-]{0,200}+)\})"
    rf"){_TEXT}?)",
    re.S,
)
_AFTER_ATTRIBUTE = re.compile(rf"(?P<rest>[^\s\[\]|]*+){_TEXT}?")
_BEFORE_URL = frozenset("<>()[];|}*_#`")
_HTML_ID = re.compile(r"""\s(?:id|name)=["']?([^"'\s<>]{1,500})""")
_NAMED = re.compile(r"""(?:^|,)\s*+(?P<name>[\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^,]*+))""")


def inline_elements(text: str, prose: Prose) -> Iterator[Link | Anchor]:
    at, code_end, link_end = prose.start, 0, 0
    while token := _TOKEN.search(text, at, prose.end):
        start, at = token.span()
        before = text[start - 1] if start > prose.start else " "
        if before == "\\":
            at = start + 2 if token["passthrough"] else at
        elif token["passthrough"]:
            yield from html_ids(text, start, at)
        elif token["code"]:
            code_end = text.index("`", at) + 1 if start >= code_end else code_end
        elif name := token["anchor"] or token["macro_anchor"] or token["span_id"]:
            yield Anchor(start, name, token["label"] or "")
        elif token["short"]:
            label = (token["short_text"] or "").strip()
            yield Link(start, Role.SHORT_XREF, start + 2, token["short"], label, at, attribute=prose.attribute)
        elif token["macro"]:
            links = list(_macro(text, token))
            yield from (link._replace(attribute=prose.attribute) if isinstance(link, Link) else link for link in links)
            if links:
                # An image has no text, only attributes.
                at = links[0].end if token["macro"] == "image" and isinstance(links[0], Link) else at
                link_end = max(link_end, token.end("text"))
        elif token["name"] in CHARACTERS or start < link_end:
            at = token.end("attribute") if token["name"] else at
        else:
            rest = _AFTER_ATTRIBUTE.match(text, token.end("attribute"), prose.end) if token["name"] else token
            assert rest is not None
            at, end = rest.end(), rest.end("rest" if token["name"] else "url")
            has_text = rest["text"] is not None
            if prose.is_in_table and (bar := text.find("|", start, end)) > 0 and text[bar - 1] != "\\":
                at, end, has_text = bar, bar, False
            if not (before.isspace() or before in _BEFORE_URL or (has_text and before in "\"'")):
                continue
            if has_text:
                role, link_end = Role.ATTRIBUTE_WITH_TEXT if token["name"] else Role.LINK, rest.end("text")
                yield Link(start, role, start, text[start:end], rest["text"], link_end + 1, attribute=prose.attribute)
            # A bare URL in monospace is an example, and one in an attribute's value is only a part of links.
            elif start >= code_end and not prose.attribute and (target := _bare(text, start, end, before)):
                yield Link(start, Role.ATTRIBUTE if token["name"] else Role.LINK, start, target)
                at = start + len(target)


def _macro(text: str, token: re.Match[str]) -> Iterator[Link | Anchor]:
    group, role = "quoted" if token["quoted"] else "target", Role(token["macro"] + ":")
    target, end = token[group].rstrip(), token.end("text") + 1
    is_macro = re.match(r"[\w#/.:{]", target) if role is Role.XREF else target == token[group]
    if token["text"] is None or not is_macro:
        return
    yield Link(token.start(), role, token.start(group), target, token["text"], end, bool(token["quoted"]))
    if "=" in token["text"]:
        yield from in_attribute_list(text, *token.span("text"), has_links=role is Role.IMAGE)


def _bare(text: str, start: int, end: int, before: str) -> str:
    if text[start] == "{":
        target = re.split('[<>`"]', text[start:end], maxsplit=1)[0]
        return target.rstrip(".,;:!?)*'" + (before if before in "_#" else ""))
    at, url = next(find_urls(text, start, end), (0, ""))
    # Unlike GitHub, Asciidoctor leaves out a final parenthesis even if the URL opened it.
    return (url if before == "<" else url.rstrip(").,?!" + "#" * (before == "#"))) if at == start else ""


def named_attributes(attribute_list: str) -> dict[str, str]:
    return {found["name"]: found[found.lastindex or 0].strip() for found in _NAMED.finditer(attribute_list)}


def in_attribute_list(text: str, start: int, end: int, *, has_links: bool) -> Iterator[Link | Anchor]:
    """An element's `id=`, and the `link=` or `xref=` of an image."""
    for found in _NAMED.finditer(text[start:end]):
        group = found.lastindex or 0
        name, value, at = found["name"], found[group].rstrip(), start + found.start(group)
        if name == "id" and value:
            yield Anchor(at, value)
        elif has_links and name in ("link", "xref") and value not in ("", "self"):
            yield Link(start + found.start("name"), Role(name + ":"), at, value)


def html_ids(text: str, start: int, end: int) -> Iterator[Anchor]:
    return (Anchor(found.start(), found[1]) for found in _HTML_ID.finditer(text, start, end))
