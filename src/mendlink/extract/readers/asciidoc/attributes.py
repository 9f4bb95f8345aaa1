"""AsciiDoc's document attributes: filling them in, and the conditions that test them."""

import operator
import re
from collections.abc import Mapping

from mendlink.extract.readers.asciidoc.elements import Condition

MAX_VALUE_LENGTH = 4096

# The built-in attributes that stand for a character.
CHARACTERS = {
    "blank": "",
    "empty": "",
    "sp": " ",
    "nbsp": "\xa0",
    "zwsp": "\u200b",
    "wj": "\u2060",
    "apos": "'",
    "quot": '"',
    "lsquo": "‘",
    "rsquo": "’",
    "ldquo": "“",
    "rdquo": "”",
    "deg": "°",
    "plus": "+",
    "brvbar": "¦",
    "vbar": "|",
    "amp": "&",
    "lt": "<",
    "gt": ">",
    "startsb": "[",
    "endsb": "]",
    "caret": "^",
    "asterisk": "*",
    "tilde": "~",
    "backslash": "\\",
    "backtick": "`",
    "two-colons": "::",
    "two-semicolons": ";;",
    "cpp": "C++",
    "pp": "++",
}
REFERENCE = re.compile(r"(?<!\\)\{(\w[\w:-]{0,200}+)\}")

_COMPARISON = re.compile(r"([^=!<>]++)([=!<>]=|[<>])(.+)")
_OPERATORS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}


def expanded(text: str, attributes: Mapping[str, str]) -> str:
    """A reference to an attribute that is not set stays as it is."""
    if "{" not in text:
        return text
    return REFERENCE.sub(lambda found: attributes.get(found[1].lower(), CHARACTERS.get(found[1], found[0])), text)


def value_of(written: str, attributes: Mapping[str, str]) -> str:
    """What an attribute entry sets."""
    passthrough = re.fullmatch(r"pass:[a-z,]*\[(.*)\]", written)
    value = expanded((passthrough[1] if passthrough else written)[:MAX_VALUE_LENGTH], attributes)
    return value[:MAX_VALUE_LENGTH]


def holds(condition: Condition, attributes: Mapping[str, str]) -> bool:
    expression = condition.expression
    if condition.keyword != "ifeval":
        are_set = (name in attributes for name in re.split("[,+]", expression.lower()))
        return (all if "+" in expression else any)(are_set) == (condition.keyword == "ifdef")
    if not (found := _COMPARISON.fullmatch(expression)):
        return False
    left, right = (REFERENCE.sub("", expanded(side, attributes)).strip() for side in (found[1], found[3]))
    compare = _OPERATORS.get(found[2], operator.ge)
    try:
        return bool(compare(float(left), float(right)))
    except ValueError:
        return bool(compare(left.strip("\"'"), right.strip("\"'")))
