"""The part of a file that an include takes with `lines=`, `tag=` or `tags=`."""

import re
from collections.abc import Iterator

from mendlink.extract.readers.asciidoc.inline import named_attributes

MAX_RANGES = 100

_TAG = re.compile(r"\b(tag|end)::(\S{1,200}?)\[\](?=$|\s)")


def included_part(text: str, attribute_list: str) -> str:
    options, lines = named_attributes(attribute_list), text.splitlines(keepends=True)
    if ranges := re.findall(r"(\d{1,9})(\.\.(\d{0,9}))?", options.get("lines", ""))[:MAX_RANGES]:
        spans = [(int(first), int(last or len(lines)) if dots else int(first)) for first, dots, last in ranges]
        return "".join(line for n, line in enumerate(lines, 1) if any(first <= n <= last for first, last in spans))
    names = [name for name in re.split("[;,]", options.get("tag") or options.get("tags", "")) if name.strip("!")]
    return "".join(_tagged(lines, {name.removeprefix("!"): name[0] != "!" for name in names})) if names else text


def _tagged(lines: list[str], wanted: dict[str, bool]) -> Iterator[str]:
    """`**` stands for all lines, and `*` for any tag. This follows Asciidoctor's `reader.rb`."""
    first = next(iter(wanted))
    outside, wildcard = wanted.pop("**", None), wanted.pop("*", None)
    if outside is None and wildcard is not None:
        outside = first == "*" and not wildcard
    elif outside is None:
        outside = not any(wanted.values())
    elif wildcard is None and not outside and wanted and not next(iter(wanted.values())):
        wildcard = True
    open_tags = [("", outside)]
    for line in lines:
        if not (tag := _TAG.search(line)):
            if open_tags[-1][1]:
                yield line
        elif tag[1] == "end":
            if tag[2] == open_tags[-1][0]:
                open_tags.pop()
        elif tag[2] in wanted:
            open_tags.append((tag[2], wanted[tag[2]]))
        elif wildcard is not None:
            open_tags.append((tag[2], wildcard and (len(open_tags) == 1 or open_tags[-1][1])))
