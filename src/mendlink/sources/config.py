"""Generators' configs and front matter, which may hold a value of any type under any key."""

from collections.abc import Iterator, Mapping
from typing import Any

from mendlink.extract.readers.front_matter import parse_json, parse_toml, parse_yaml, simplified, yaml_loader

COMPUTED = object()  # The value of a setting that only running the config would give.


class ConfigTable:
    """A table of settings. A value of the wrong type counts as missing, and the letter case of keys is ignored."""

    def __init__(self, values: object = None) -> None:
        self.values: Mapping[str, object] = values if isinstance(values, dict) else {}
        self._folded = {key.lower(): value for key, value in self.values.items()}

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._folded

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def __bool__(self) -> bool:
        return bool(self.values)

    def get(self, key: str) -> object:
        return self._folded.get(key.lower())

    def text(self, key: str, default: str = "") -> str:
        value = self.get(key)
        return str(value) if _is_text(value) else default

    def flag(self, key: str, default: bool = False) -> bool:
        return {"true": True, "false": False}.get(str(self.get(key)).lower(), default)

    def items(self, key: str) -> list[object]:
        """A list, which may be written as its only item."""
        value = self.get(key)
        return value if isinstance(value, list) else [] if value is None else [value]

    def texts(self, key: str) -> list[str]:
        return [str(item) for item in self.items(key) if _is_text(item)]

    def tables(self, key: str) -> list["ConfigTable"]:
        return [ConfigTable(item) for item in self.items(key) if isinstance(item, dict)]

    def table(self, *keys: str) -> "ConfigTable":
        options = self
        for key in keys:
            options = ConfigTable(options.get(key))
        return options

    def named(self, key: str) -> dict[str, "ConfigTable"]:
        """Plugins and the like, each written as a name or as a name with its options."""
        found: dict[str, ConfigTable] = {}
        for item in self.items(key):
            if isinstance(item, str):
                found[item] = ConfigTable()
            elif isinstance(item, dict):
                found |= {name: ConfigTable(options) for name, options in item.items()}
        return found

    def over(self, base: "ConfigTable") -> "ConfigTable":
        """These options laid over others; tables are merged."""
        merged = {key: value for key, value in base.values.items() if key not in self}
        for key, value in self.values.items():
            merged[key] = self.table(key).over(base.table(key)).values if isinstance(value, dict) else value
        return ConfigTable(merged)


def parse_config(path: str, text: str) -> object:
    """The data of a TOML, JSON or YAML file. Raises ValueError with the cause."""
    try:
        if path.endswith(".toml"):
            return simplified(parse_toml(text))
        return simplified(parse_json(text) if path.endswith(".json") else parse_yaml(text, _tolerant_loader()))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _is_text(value: object) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _tolerant_loader() -> type:
    """A loader that reads the tags of MkDocs as data: `!ENV` is its default, and a Python object is its name."""
    import yaml

    def construct(loader: Any, tag: str, node: yaml.Node) -> object:
        name = tag.rpartition(":")[2]
        if isinstance(node, yaml.MappingNode):
            return {"name": name, **loader.construct_mapping(node, deep=True)}
        if isinstance(node, yaml.SequenceNode):
            values = loader.construct_sequence(node, deep=True)
            return values[-1] if tag == "!ENV" and len(values) > 1 else None
        return name if "python/name" in tag else None

    loader: Any = type("Loader", (yaml_loader(),), {})
    loader.add_multi_constructor("", construct)
    return loader  # type: ignore[no-any-return]
