"""The plain data in a JavaScript or TypeScript file, read without running it.

Literals, the constants and imports that they name, spreads and joined strings are worked out, and a function without
parameters stands for what it returns. Anything else is `COMPUTED`.
tree-sitter is not used because its parser crashes the process on some malformed input.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from mendlink.sources.config import COMPUTED

MAX_DEPTH = 60
MAX_VALUE_LENGTH = 100_000
MAX_IMPORT_LENGTH = 200  # In tokens; also that of a function's return type.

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


class Literal(str):
    """A string or a key that is written in `file`, at `offset`, just as it is."""

    file: str
    offset: int

    @staticmethod
    def at(file: str, offset: int, text: str) -> "Literal":
        literal = Literal(text)
        literal.file, literal.offset = file, offset
        return literal

    def part(self, start: int, end: int) -> "Literal":
        return Literal.at(self.file, self.offset + start, self[start:end])


class Call(NamedTuple):
    options: dict[str, object]  # The last argument that is an object.
    names: set[str]  # All the words in the arguments.
    assigned_to: set[str]


def find_object(source: str, keys: set[str]) -> dict[str, object]:
    """The object literal that has the most of these keys, wherever in the file it is made."""
    return Script(source).find_object(keys)


def _tokens(source: str) -> tuple[list[str], list[int]]:
    tokens: list[str] = []
    offsets = []
    at = 0
    while found := _TOKEN.match(source, at):
        if found[0] == "/" and tokens and tokens[-1] in _BEFORE_REGEX:
            found = _REGEX.match(source, at) or found
        if found.lastgroup != "skip":
            tokens.append(found[0])
            offsets.append(at)
        at = found.end()
    return tokens, offsets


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


class Script:
    """`load(module, name)` gives what another file exports. A malformed source raises ValueError.

    An expression is given as a list of places in `tokens`, in which a whole bracket counts as its first token.
    """

    def __init__(self, source: str, file: str = "", load: Callable[[str, str], object] = lambda *_: COMPUTED) -> None:
        self.source, self.file, self.load = source, file, load
        self.tokens, self.offsets = _tokens(source)
        self.closers = _closers(self.tokens)
        self.declared = {
            self.tokens[at + 1]: at + 2
            for at in reversed(range(len(self.tokens) - 2))
            if self.tokens[at] in ("const", "let", "var", "function")
        }
        self.imported = {
            name: origin
            for at, token in enumerate(self.tokens)
            if token == "import"
            for name, origin in self._import(at)
        }
        self.constants = dict(_WORDS)

    def exported(self, name: str = "default") -> object:
        """The default export is taken out of any calls that wrap it. In a JSON file it is the whole."""
        if name != "default":
            return self._constant(name)
        if name not in self.constants:
            self.constants[name] = COMPUTED  # In case it imports itself.
            marks = (at for at in self._places(0, len(self.tokens)) if at)
            ends = (at + 1 for at in marks if self.tokens[at - 1 : at + 1] in (["export", "default"], ["exports", "="]))
            start = 0 if self.file.endswith(".json") else next(ends, len(self.tokens))
            self.constants[name] = self._unwrapped(self._statement(start))
        return self.constants[name]

    def calls(self, *functions: str) -> Iterator[Call]:
        for at in (at for at in self.closers if at and self.tokens[at] == "(" and self.tokens[at - 1] in functions):
            tables = [value for item in self._items(at) if isinstance(value := self._value(item), dict)]
            before = takewhile(lambda word: word not in _STATEMENTS, reversed(self.tokens[max(0, at - 20) : at - 1]))
            yield Call(tables[-1] if tables else {}, set(self.tokens[at : self.closers[at]]), set(before))

    def find_object(self, keys: set[str]) -> dict[str, object]:
        def score(at: int) -> int:
            return len(keys & {self.tokens[item[0]].strip("'\"") for item in self._items(at)})

        best = max((at for at in self.closers if self.tokens[at] == "{"), key=score, default=None)
        try:
            return self._object(best) if best is not None and score(best) else {}
        except RecursionError:
            raise ValueError("its values refer to one another too deeply") from None

    def _import(self, at: int) -> Iterator[tuple[str, tuple[str, str]]]:
        """Each name that the statement binds, with its module and its name there."""
        words = list(takewhile(lambda word: word[0] not in "'\"(.", self.tokens[at + 1 : at + MAX_IMPORT_LENGTH]))
        module = "".join(self.tokens[at + 1 + len(words) : at + 2 + len(words)])[1:-1]
        for n, word in enumerate(words[:-1] if words[-1:] == ["from"] else ()):
            if word.isidentifier() and word not in ("as", "type") and words[n + 1] != "as":
                yield word, (module, words[n - 2] if n > 1 and words[n - 1] == "as" else word if n else "default")

    def _statement(self, start: int) -> list[int]:
        """The expression that starts here. Without a semicolon, it ends before a line that starts with a name."""
        places: list[int] = []
        for at in self._places(start, len(self.tokens)):
            word, last = self.tokens[at], self.tokens[places[-1]] if places else "="
            if last in _CLOSERS or last[-1] in "'\"`" or last.isidentifier():
                gap = self.source[self.offsets[at - 1] : self.offsets[at]]
                if word.isidentifier() and word not in ("as", "satisfies") and "\n" in gap:
                    break
            if word in _STATEMENTS or word == "}":
                break
            places.append(at)
        return places

    def _unwrapped(self, places: list[int], depth: int = 0) -> object:
        value = self._value(places)
        if value is COMPUTED and places and self.tokens[places[-1]] == "(" and depth < MAX_DEPTH:
            return self._unwrapped(next(iter(self._items(places[-1])), []), depth + 1)
        return value

    def _returned(self, at: int) -> object:
        """What a function returns, if it has no parameters. They would be in the bracket that is here."""
        if self.tokens[at : at + 2] != ["(", ")"]:
            return COMPUTED
        header = takewhile(lambda place: place < at + MAX_IMPORT_LENGTH, self._places(at + 2, len(self.tokens)))
        body = next((place for place in header if self.tokens[place] in ("{", "=>")), None)
        if body is not None and self.tokens[body] == "=>":
            body += 1
            if self.tokens[body : body + 1] != ["{"]:
                return self._value(self._split(self._statement(body), ",", ")", "]")[0])
        inside = self._places(body + 1, self.closers[body]) if body is not None else ()
        returns = [place for place in inside if self.tokens[place] == "return"]
        return self._value(self._statement(returns[0] + 1)) if len(returns) == 1 else COMPUTED

    def _text(self, at: int) -> str:
        """That of a string or a key."""
        token = self.tokens[at]
        text = token[1:-1] if token[0] in "'\"`" else token
        if "\\" in text:
            return re.sub(r"\\(?:u([\da-fA-F]{4})|(.))", lambda escape: escape[2] or chr(int(escape[1], 16)), text)
        return Literal.at(self.file, self.offsets[at] + (text != token), text)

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
        if not words or "function" in words:
            return COMPUTED
        if "=>" in words:
            return self._returned(places[words[0] == "async"])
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
        if words == ["require", "("] and isinstance(module := self._atom(places[1]), str):
            return self.load(module, "default")
        # By convention, a function such as `defineConfig` gives its argument back.
        if words[0].startswith("define") and words[-1] == "(" and words.count("(") == 1:
            return self._value(next(iter(self._items(places[-1])), []))
        if words[1:] == ["("] and not self._items(places[1]):
            return self._constant(words[0])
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
        if token[0] == "`" and "${" in token:
            parts = re.split(r"\$\{\s*([^{}]*?)\s*\}", token[1:-1])
            return _joined([self._constant(part) if n % 2 else part for n, part in enumerate(parts)])
        if token[0] in "'\"`":
            return self._text(at)
        return token if token.isdecimal() else self._constant(token)

    def _constant(self, name: str) -> object:
        if name not in self.constants and name in self.declared:
            self.constants[name] = COMPUTED  # In case it names itself.
            start = self.declared[name]
            if self.tokens[start] == "(":
                self.constants[name] = self._returned(start)
            else:
                assigned = [*self._split(self._statement(start), "="), []][1]
                self.constants[name] = self._value(self._split(assigned, ",")[0])
        elif name not in self.constants and name in self.imported:
            self.constants[name] = COMPUTED
            self.constants[name] = self.load(*self.imported[name])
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
            key = self._text(item[0])
            if key == "...":
                values |= spread if isinstance(spread := self._value(item[1:]), dict) else {}
            elif len(item) == 1:
                values[key] = self._constant(key)
            else:
                values[key] = self._value(item[2:]) if self.tokens[item[1]] == ":" else self._returned(item[1])
        return values


def _joined(parts: list[object], separator: str = "") -> object:
    texts = [part for part in parts if isinstance(part, str)]
    known = len(texts) == len(parts) and sum(map(len, texts)) <= MAX_VALUE_LENGTH
    return separator.join(texts) if known else COMPUTED
