"""The YAML, TOML or JSON block at the top of a page."""

import datetime as dt
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from mendlink.extract.dates import first_date, language_of
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content

MAX_FRONT_MATTER_DEPTH = 64
MAX_FRONT_MATTER_VALUES = 100_000

_YAML = lazy_regex(r"\s*+---[ \t]*\r?\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)")
_TOML = lazy_regex(r"\s*+\+\+\+[ \t]*\r?\n((?:.*\n)*?)\+\+\+[ \t]*(?:\r?\n|\Z)")
_JSON = lazy_regex(r"(\{[ \t]*\r?\n\s*\"(?:.*\n)*?\})[ \t]*(?:\r?\n|\Z)")
# Two rules with prose between them are not front matter, broken or otherwise.
_STARTS_WITH_A_KEY = lazy_regex(r"(?:[ \t]*+(?:#.*)?\r?\n)*+(?:[ \t]*[\"']?[\w$@][\w .\"'/-]*:(?!//)|\{|\Z)")
# `key: value`, where both can only be what they look like. Any other line is left to the YAML parser.
_NO_KEYWORD = r"(?!(?i:yes|no|true|false|on|off|null)[ :\r\n])"
_PRINTABLE = r"(?=[^\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]*+\r?\n)"
_SIMPLE_ENTRY = lazy_regex(
    rf"{_PRINTABLE}{_NO_KEYWORD}([A-Za-z][\w-]{{0,99}}): +"
    rf"(?:{_NO_KEYWORD}([^\W\d_][^:#\r\n]*(?<! ))|\"([^\"\\\n]*)\"|(0|[1-9][0-9]{{0,9}})) *\r?\n"
)
_DATE_KEYS = ("date", "publishdate", "pubdate", "published", "published_at", "date_published", "created")


class FrontMatter(NamedTuple):
    """`end` is the offset where the body starts: 0 if there is no front matter."""

    values: dict[str, Any]
    end: int = 0
    problem: str | None = None


def read_front_matter(text: str) -> FrontMatter:
    for pattern, parse in ((_YAML, parse_yaml), (_TOML, parse_toml), (_JSON, parse_json)):
        found = pattern.match(text)
        if not found or (pattern is _YAML and not _STARTS_WITH_A_KEY.match(found[1])):
            continue
        # Empty lines in place of the opening mark make the parser's line numbers those of the file.
        block = "\n" * text.count("\n", 0, found.start(1)) + found[1]
        try:
            values = (pattern is _YAML and _simple_entries(found[1])) or simplified(parse(block))
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            return FrontMatter({}, found.end(), f"its front matter cannot be read: {cause}")
        return FrontMatter(values if isinstance(values, dict) else {}, found.end())
    return FrontMatter({})


def _simple_entries(block: str) -> dict[str, str | int] | None:
    """Most front matter is a few lines of words and numbers, for which the parser takes five times as long."""
    entries: dict[str, str | int] = {}
    at = 0
    while entry := _SIMPLE_ENTRY.match(block, at):
        key, plain, quoted, number = entry.groups()
        entries[key], at = int(number) if number else plain or quoted, entry.end()
    return entries if at == len(block) and len(entries) < MAX_FRONT_MATTER_VALUES else None


def with_front_matter(content: Content, front: FrontMatter) -> Content:
    """The content, with the title, date and language that its front matter gives."""
    if not front.end:
        return content
    values = {key.lower(): value for key, value in front.values.items()}
    title = values.get("title")
    return replace(
        content,
        front_matter=front.values,
        title=title if isinstance(title, str) and title else content.title,
        date=first_date(map(values.get, _DATE_KEYS)) or content.date,
        language=language_of(values.get("lang") or values.get("language") or values.get("locale")) or content.language,
        problems=content.problems + ([front.problem] if front.problem else []),
    )


def parse_yaml(block: str, loader: Any = None) -> object:
    import yaml

    # The C parser recurses without a limit, so the depth is looked at before it builds anything.
    loader = loader or yaml_loader()
    try:
        if len(block) > 1000:
            depth = 0
            for event in yaml.parse(block, loader):
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_FRONT_MATTER_DEPTH:
                    raise RecursionError
        return yaml.load(block, loader)
    except yaml.MarkedYAMLError as error:
        where = f" (line {error.problem_mark.line + 1})" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{where}") from None
    except yaml.YAMLError as error:
        raise ValueError(str(error).splitlines()[0]) from None
    except (LookupError, AttributeError, TypeError):
        # PyYAML takes a tag such as `!!bool` at its word.
        raise ValueError("a value is not of the type that its tag names") from None


@cache
def yaml_loader() -> Any:
    """A safe loader, to which a day that no calendar has, such as 2017-02-29, is text and not an error."""
    import yaml

    def timestamp(loader: Any, node: yaml.ScalarNode) -> object:
        try:
            return loader.construct_yaml_timestamp(node)
        except ValueError:
            return node.value

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    loader.add_constructor("tag:yaml.org,2002:timestamp", timestamp)
    return loader


def parse_json(block: str) -> object:
    import json

    return json.loads(block)


def parse_toml(block: str) -> object:
    import tomllib

    return tomllib.loads(block)


def simplified(value: object) -> object:
    """A parser's result as plain JSON values. Raises ValueError or RecursionError past the limits."""
    return _Simplifier().simplify(value, 0)


class _Simplifier:
    """Makes JSON values of a parser's, counting them: a few YAML aliases can stand for billions."""

    def __init__(self) -> None:
        self._left = MAX_FRONT_MATTER_VALUES

    def simplify(self, value: object, depth: int) -> object:
        self._left -= 1
        if self._left < 0:
            raise ValueError(f"it has more than {MAX_FRONT_MATTER_VALUES:,} values")
        if depth > MAX_FRONT_MATTER_DEPTH:
            raise RecursionError
        if isinstance(value, dict):
            return {str(key): self.simplify(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple | set):
            return [self.simplify(item, depth + 1) for item in value]
        if isinstance(value, dt.date):
            return value.isoformat()
        if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
            return value
        return str(value)
