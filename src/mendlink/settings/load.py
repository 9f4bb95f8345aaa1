"""Settings from a file, then variables, then flags or arguments; the later wins."""

import importlib
import os
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec

from mendlink.model import MendlinkError
from mendlink.settings.check import GeneratorSettings
from mendlink.settings.values import DURATION, parse_duration

S = TypeVar("S", bound=msgspec.Struct)

MAX_FILE_BYTES = 1 << 20
PREFIX = "MENDLINK_"
# One file serves every command, so a key is unknown only if none of these groups has it.
_GROUPS = {
    "check": "CheckSettings",
    "fix": "FixSettings",
    "heal": "HealSettings",
    "service": "ServiceSettings",
    "suggest": "SuggestSettings",
    "web": "WebSettings",
}
_TYPE_NAMES = {"int": "a whole number", "float": "a number", "str": "text", "bool": "true or false"}
_TYPE_NAMES |= {"array": "a list", "object": "a table"}
_BOUNDS = {">": "at least", "<": "at most"}
# A file that nobody named may have come with a stranger's pull request.
_NOT_FROM_A_FOUND_FILE = {"browser": "names a program to run", "archive_save_url": "says where the keys are sent"}
_PATH_KEYS = ("root_dir", "built", "cache_dir", "baseline", "model_dir", "not_found_template", "page_list", "key_file")


def load(kind: type[S], overrides: Mapping[str, object] | None = None, config: str | None = None) -> S:
    """The settings of `kind`. An override of None is one that was not given."""
    types = _field_types(kind)
    named = config or os.environ.get(PREFIX + "CONFIG")
    path, table = _read_file(named)
    for key, danger in () if named else _NOT_FROM_A_FOUND_FILE.items():
        if (flag := key.replace("_", "-")) in table or key in table:
            raise MendlinkError(f"{path}: {key} {danger}, so set it by --{flag} or {PREFIX}{key.upper()}")
    values: dict[str, object] = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        if key in types:
            if key in _PATH_KEYS:
                value = _beside(path, value)
            elif key == "remap" and isinstance(value, dict):
                value = {prefix: _beside(path, folder) for prefix, folder in value.items()}
            values[key] = converted = _convert(value, types[key], f"{path}: {written}")
            if isinstance(converted, GeneratorSettings):
                values[key] = converted.with_folders(lambda folder: str(_beside(path, folder)))
        elif key not in known_keys():
            raise _unknown(written, known_keys(), path)
    for key, annotation in types.items():
        if text := os.environ.get(name := PREFIX + key.upper()):
            values[key] = _convert(text, annotation, name, split=True)
    for key, value in (overrides or {}).items():
        if key not in types:
            raise _unknown(key, types, "arguments")
        if value is not None:
            values[key] = _convert(value, types[key], key)
    try:
        return kind(**values)
    except ValueError as error:
        raise MendlinkError(str(error)) from None


def convert(kind: type[msgspec.Struct], written: Mapping[str, object]) -> dict[str, object]:
    """Values for fields of `kind`, from the ways in which flags and variables spell them."""
    types = _field_types(kind)
    return {key: _convert(value, types[key], key, split=True) for key, value in written.items()}


def groups() -> list[type[msgspec.Struct]]:
    return [getattr(importlib.import_module(f"mendlink.settings.{file}"), name) for file, name in _GROUPS.items()]


def known_keys() -> set[str]:
    """The keys of every command."""
    return {key for group in groups() for key in group.__struct_fields__}


def stray_variables() -> list[str]:
    """A warning for each `MENDLINK_*` variable that means nothing. Not an error: containers set such names."""
    names = [name for name in os.environ if name.startswith(PREFIX) and name != PREFIX + "CONFIG"]
    known = {PREFIX + key.upper() for key in known_keys()} if names else set()
    return [str(_unknown(name, known, "environment")) for name in sorted(names) if name not in known]


def _beside(file: str, value: object) -> object:
    """A path in a settings file starts at that file's folder."""
    return os.path.join(os.path.dirname(file), os.path.expanduser(value)) if isinstance(value, str) else value


def _field_types(kind: type[msgspec.Struct]) -> dict[str, Any]:
    annotations = {k: v for base in reversed(kind.__mro__) for k, v in getattr(base, "__annotations__", {}).items()}
    return {key: annotations[key] for key in kind.__struct_fields__}


def _unknown(key: str, known: Iterable[str], where: str) -> MendlinkError:
    import difflib

    close = difflib.get_close_matches(key.replace("-", "_"), sorted(known), n=1, cutoff=0.55)
    advice = f"did you mean {close[0]!r}?" if close else "docs/reference.md lists them all"
    return MendlinkError(f"{where}: unknown setting {key!r}; {advice}")


def _read_file(named: str | None) -> tuple[str, dict[str, Any]]:
    """The named file, else the nearest one from the working folder up to the top of its repository."""
    if named:
        return named, _table(named) or {}
    folder = os.getcwd()
    while True:
        for name in "mendlink.toml", "pyproject.toml":
            path = os.path.join(folder, name)
            if os.path.isfile(path) and (table := _table(path)) is not None:
                return os.path.relpath(path), table
        if os.path.exists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
            return "", {}
        folder = os.path.dirname(folder)


def _table(path: str) -> dict[str, Any] | None:
    shared = os.path.basename(path) == "pyproject.toml"
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if shared and b"mendlink" not in data:
            return None
        if len(data) > MAX_FILE_BYTES:
            raise MendlinkError(f"{path}: a settings file may hold at most 1 MB")
        import tomllib

        from mendlink.extract.decoding import decode_strictly

        table = tomllib.loads(decode_strictly(data))
    except OSError as error:
        raise MendlinkError(f"{path}: cannot read the settings: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise MendlinkError(f"{path}: not valid UTF-8 TOML: {error}") from None
    tool = table.get("tool")
    nested = tool.get("mendlink") if isinstance(tool, dict) else None
    return nested if isinstance(nested, dict) else None if shared else table


def _convert(value: object, annotation: Any, where: str, split: bool = False) -> object:
    try:
        return msgspec.convert(_spell_out(value, annotation, where, split), annotation, strict=False)
    except ValueError as error:
        raise MendlinkError(f"{where}: {_in_plain_words(str(error))}{_choices(annotation)}") from None


def _spell_out(value: object, annotation: Any, where: str, split: bool) -> object:
    """Turn the short ways of writing a value (`20h`, `a,b`, `yes`) into the ones that msgspec takes."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if origin is Union:
        return _spell_out(value, arguments[0], where, split)
    if origin is dict:
        value = msgspec.json.decode(value) if isinstance(value, str) and value.lstrip().startswith("{") else value
        if isinstance(value, dict):
            return {key: _spell_out(item, arguments[1], f"{where}.{key}", False) for key, item in value.items()}
    elif isinstance(annotation, type) and issubclass(annotation, msgspec.Struct):
        value = msgspec.json.decode(value) if isinstance(value, str) and value.startswith("{") else value
        if not isinstance(value, dict):
            return value
        types = _field_types(annotation)
        if strangers := value.keys() - types.keys():
            raise _unknown(min(strangers), types, where)
        return {key: _convert(item, types[key], f"{where}.{key}") for key, item in value.items()}
    elif origin is tuple and isinstance(value, str | int):
        return [item.strip() for item in str(value).split(",") if item.strip()] if split else [value]
    elif isinstance(value, str):
        if origin is Annotated and arguments[1].title == DURATION:
            return parse_duration(value)
        if annotation is bool:
            return {"yes": True, "on": True, "no": False, "off": False}.get(value.lower(), value)
    return value


def _in_plain_words(message: str) -> str:
    message = re.sub(r" - at `.*`| \| null", "", message).replace("Expected", "expected")
    message = message.replace("Invalid enum value", "unknown value")
    message = re.sub(r"([<>])= (\d+)(?:\.0)?$", lambda found: f"of {_BOUNDS[found[1]]} {found[2]}", message)
    return re.sub(r"`(\w+)`", lambda found: _TYPE_NAMES.get(found[1], found[0]), message)


def _choices(annotation: Any) -> str:
    arguments = get_args(annotation)
    if get_origin(annotation) is tuple:
        return _choices(arguments[0])
    is_literal = get_origin(annotation) is Literal
    return "; choose from " + ", ".join(choice or '""' for choice in arguments) if is_literal else ""
