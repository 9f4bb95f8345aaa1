"""The plain data in a JavaScript or TypeScript file, read without running it.

Literals, the constants that they name, spreads and joined strings are worked out. Anything else is `COMPUTED`.
tree-sitter is not used because its parser crashes the process on some malformed input.
"""

import posixpath
import re
from collections.abc import Iterator

from mendlink.sources.config import COMPUTED

MAX_DEPTH = 60
MAX_VALUE_LENGTH = 100_000

_TOKEN = re.compile(
    r"""(?P<skip>\s+|//[^\n]*|/\*.*?(?:\*/|\Z))
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | `(?:[^`\\]|\\.)*+`?
    | [\w$]+ | \.\.\. | => | \?\? | \?\. | \|\| | && | [=!]==? | .""",
    re.VERBOSE | re.DOTALL,
)
_REGEX = re.compile(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,500}+/")
_BEFORE_REGEX = {"(", ",", "=", ":", "[", "!", "&&", "||", "?", "=>", "return"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STATEMENTS = {";", "const", "let", "var", "export", "import", "module", "function", "if", "return"}
_WORDS: dict[str, object] = {"true": True, "false": False, "null": None, "undefined": None, "__dirname": "."}
_PATH_CALLS = {"require.resolve", "path.resolve", "path.join", "resolve", "join"}


def find_object(source: str, keys: set[str]) -> dict[str, object]:
    """The object literal that has the most of these keys, wherever in the file it is made."""
    return _Script(source).find_object(keys)


def _tokens(source: str) -> list[str]:
    tokens: list[str] = []
    at = 0
    while found := _TOKEN.match(source, at):
        if found[0] == "/" and tokens and tokens[-1] in _BEFORE_REGEX:
            found = _REGEX.match(source, at) or found
        if found.lastgroup != "skip":
            tokens.append(found[0])
        at = found.end()
    return tokens


def _closers(tokens: list[str]) -> dict[int, int]:
    """The place of each opening bracket's partner."""
    partners: dict[int, int] = {}
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token in _CLOSERS:
            opened.append(at)
            if len(opened) > MAX_DEPTH:
                raise ValueError(f"its brackets are nested deeper than the limit of {MAX_DEPTH}")
        elif opened and token == _CLOSERS[tokens[opened[-1]]]:
            partners[opened.pop()] = at
    if opened:
        raise ValueError(f"a {tokens[opened[-1]]} is never closed")
    return partners


class _Script:
    """An expression is given as a list of places in `tokens`, in which a whole bracket counts as its first token."""

    def __init__(self, source: str) -> None:
        self.tokens = _tokens(source)
        self.closers = _closers(self.tokens)
        self.declared = {
            self.tokens[at + 1]: at + 2
            for at in reversed(range(len(self.tokens) - 2))
            if self.tokens[at] in ("const", "let", "var")
        }
        self.constants = dict(_WORDS)

    def find_object(self, keys: set[str]) -> dict[str, object]:
        def score(at: int) -> int:
            return len(keys & {self.tokens[item[0]].strip("'\"") for item in self._items(at)})

        best = max((at for at in self.closers if self.tokens[at] == "{"), key=score, default=None)
        try:
            return self._object(best) if best is not None and score(best) else {}
        except RecursionError:
            raise ValueError("its values refer to one another too deeply") from None

    def _places(self, at: int, end: int) -> Iterator[int]:
        while at < end:
            yield at
            at = self.closers.get(at, at) + 1

    def _items(self, opener: int) -> list[list[int]]:
        return [item for item in self._split(list(self._places(opener + 1, self.closers[opener])), ",") if item]

    def _split(self, places: list[int], *separators: str) -> list[list[int]]:
        parts: list[list[int]] = [[]]
        for at in places:
            if self.tokens[at] in separators:
                parts.append([])
            else:
                parts[-1].append(at)
        return parts

    def _value(self, places: list[int]) -> object:
        places = self._split(places, "as", "satisfies")[0]
        words = [self.tokens[at] for at in places]
        if not words or "=>" in words or "function" in words:
            return COMPUTED
        if "?" in words and ":" in words[words.index("?") :]:
            return self._choice(places, words)
        if "||" in words or "??" in words:
            # What is unknown here is nearly always a variable of the environment, with the default after it.
            values = [self._value(part) for part in self._split(places, "||", "??")]
            return next((value for value in values if value and value is not COMPUTED), values[-1])
        if "&&" in words:
            return self._value(self._split(places, "&&")[-1])
        if "+" in words:
            return _joined([self._value(part) for part in self._split(places, "+")])
        if words[-1] == "(" and "".join(words[:-1]) in _PATH_CALLS:
            path = _joined([self._value(item) for item in self._items(places[-1])], "/")
            return posixpath.normpath(path) if isinstance(path, str) else path
        if words[0] == "[" and words[1:] == [".", "filter", "("]:
            return self._array(places[0])
        value = self._atom(places[0])
        for word in words[1:]:
            if word not in (".", "?.", "!"):
                value = value.get(word, COMPUTED) if isinstance(value, dict) else COMPUTED
        return value

    def _choice(self, places: list[int], words: list[str]) -> object:
        """The branch of `a ? b : c` that a published site takes: conditions single out previews, or production."""
        question = words.index("?")
        colon = words.index(":", question)
        condition = self._value(places[:question])
        if condition is COMPUTED:
            asked = "".join(words[:question]).lower()
            condition = ("prod" in asked) != ("!" in asked)
        return self._value(places[question + 1 : colon] if condition else places[colon + 1 :])

    def _atom(self, at: int) -> object:
        token = self.tokens[at]
        if token == "{":
            return self._object(at)
        if token == "[":
            return self._array(at)
        if token == "(":
            return self._value(list(self._places(at + 1, self.closers[at])))
        if token[0] == "`":
            parts = re.split(r"\$\{\s*([^{}]*?)\s*\}", token[1:-1])
            return _joined([self._constant(part) if n % 2 else part for n, part in enumerate(parts)])
        if token[0] in "'\"":
            return re.sub(r"\\(.)", r"\1", token[1:-1])
        return token if token.isdecimal() else self._constant(token)

    def _constant(self, name: str) -> object:
        if name not in self.constants and name in self.declared:
            self.constants[name] = COMPUTED  # In case it names itself.
            places = []
            for at in self._places(self.declared[name], len(self.tokens)):
                if self.tokens[at] in _STATEMENTS:
                    break
                places.append(at)
            assigned = [*self._split(places, "="), []][1]
            self.constants[name] = self._value(self._split(assigned, ",")[0])
        return self.constants.get(name, COMPUTED)

    def _array(self, opener: int) -> list[object]:
        values: list[object] = []
        for item in self._items(opener):
            if self.tokens[item[0]] != "...":
                values.append(self._value(item))
            elif isinstance(spread := self._value(item[1:]), list) and len(values) < MAX_VALUE_LENGTH:
                values += spread[:MAX_VALUE_LENGTH]
            else:
                values.append(COMPUTED)
        return values

    def _object(self, opener: int) -> dict[str, object]:
        values: dict[str, object] = {}
        for item in self._items(opener):
            if self.tokens[item[0]] == "async" and len(item) > 1 and self.tokens[item[1]] != ":":
                item = item[1:]
            key = self.tokens[item[0]].strip("'\"")
            if key == "...":
                values |= spread if isinstance(spread := self._value(item[1:]), dict) else {}
            elif len(item) == 1:
                values[key] = self._constant(key)
            else:
                values[key] = self._value(item[2:]) if self.tokens[item[1]] == ":" else COMPUTED
        return values


def _joined(parts: list[object], separator: str = "") -> object:
    texts = [part for part in parts if isinstance(part, str)]
    known = len(texts) == len(parts) and sum(map(len, texts)) <= MAX_VALUE_LENGTH
    return separator.join(texts) if known else COMPUTED
