"""The OpenAPI description, rearranged for people: each operation with its fields and a `curl` command."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

from msgspec import Struct

Schema = Mapping[str, Any]

_GROUPS = ("sites", "documents", "links", "sweeps", "settings", "redirects", "healing", "organisation")
_TYPE_NAMES = {"string": "text", "integer": "whole number", "boolean": "true or false", "date-time": "time"}
_MAX_DEPTH = 3


class Field(Struct, frozen=True):
    """`name` is a path, such as `documents[].id`."""

    name: str
    kind: str
    is_required: bool
    description: str


class Operation(Struct, frozen=True):
    id: str
    method: str
    path: str
    title: str
    description: str
    role: str | None
    example: str
    query: list[Field]
    body: list[Field]
    status: str
    answer: list[Field]


class ApiReference:
    """Its examples ask the server at `origin` about the site of that name."""

    def __init__(self, openapi: Schema, origin: str, site: str) -> None:
        self._paths, self._schemas = openapi["paths"], openapi["components"]["schemas"]
        self._origin, self._site = origin, site

    def groups(self) -> dict[str, list[Operation]]:
        groups: dict[str, list[Operation]] = {name: [] for name in _GROUPS}
        for path, methods in self._paths.items():
            for method, described in methods.items():
                groups.setdefault(described["tags"][0], []).append(self._operation(method.upper(), path, described))
        return groups

    def _operation(self, method: str, path: str, described: Schema) -> Operation:
        parameters = [each for each in described.get("parameters", ()) if each["in"] == "query"]
        query = {
            "properties": {each["name"]: each["schema"] for each in parameters},
            "required": [each["name"] for each in parameters if each.get("required")],
        }
        media_type, body = _content_of(described.get("requestBody", {}))
        status, success = min(described["responses"].items())
        return Operation(
            id=described["operationId"],
            method=method,
            path=path,
            title=described["summary"].capitalize(),
            description=described.get("description", ""),
            role=described.get("x-role"),
            example=self._command(method, path, "x-role" in described, query, media_type, body),
            query=list(self._fields(query)),
            body=list(self._fields(body)),
            status=status,
            answer=list(self._fields(_content_of(success)[1])),
        )

    def _command(self, method: str, path: str, with_token: bool, query: Schema, media_type: str, body: Schema) -> str:
        # An example that is pasted as it is must not remove a real site, or replace its sources.
        site = "NAME" if method != "GET" and path.endswith("{name}") else self._site
        url = self._origin + path.format_map(_Placeholders(name=site))
        if asked := urlencode(self._example(query), doseq=True, safe="/:"):
            url += f"?{asked}"
        lines = [f"curl {'' if method == 'GET' else f'-X {method} '}{shlex.quote(url)}"]
        if with_token:
            lines.append('-H "Authorization: Bearer $TOKEN"')
        if media_type == "application/json":
            lines += ["-H 'Content-Type: application/json'", f"-d {shlex.quote(json.dumps(self._example(body)))}"]
        elif media_type:
            lines.append(f"-d {shlex.quote(urlencode(self._example(body), doseq=True, safe='/:'))}")
        return " \\\n  ".join(lines)

    def _example(self, schema: Schema, name: str = "") -> Any:
        """Of an object, the fields that are required or have an example of their own."""
        schema = self._resolved(schema)
        if choices := schema.get("examples") or schema.get("enum"):
            return choices[0]
        if "properties" in schema:
            fields, required = schema["properties"].items(), schema.get("required", ())
            return {key: self._example(each, key) for key, each in fields if key in required or "examples" in each}
        if "items" in schema:
            return [self._example(schema["items"], name)]
        return {"boolean": True, "integer": 1, "number": 1}.get(schema.get("type", ""), name.upper())

    def _fields(self, schema: Schema, prefix: str = "") -> Iterator[Field]:
        schema = self._resolved(schema)
        if "items" in schema:
            yield from self._fields(schema["items"], f"{prefix.removesuffix('.')}[].")
        for name, field in schema.get("properties", {}).items():
            default = field.get("default")
            note = "" if default in (None, "", []) else f" By default `{json.dumps(default)}`."
            description = (field.get("description", "") + note).strip()
            yield Field(prefix + name, self._kind(field), name in schema.get("required", ()), description)
            if prefix.count(".") + 1 < _MAX_DEPTH:
                yield from self._fields(field, f"{prefix}{name}.")

    def _kind(self, schema: Schema) -> str:
        or_null = ", or null" if {"type": "null"} in schema.get("anyOf", ()) else ""
        schema = self._resolved(schema)
        if "enum" in schema:
            return ", ".join(f"`{each}`" for each in schema["enum"]) + or_null
        if "items" in schema:
            return f"list: {self._kind(schema['items'])}{or_null}"
        kind: str = schema.get("format", schema.get("type", "any"))
        return _TYPE_NAMES.get(kind, kind) + or_null

    def _resolved(self, schema: Schema) -> Schema:
        """With a reference followed, and of alternatives the first."""
        if "anyOf" in schema:
            return {**self._resolved(schema["anyOf"][0]), **{key: schema[key] for key in schema if key != "anyOf"}}
        if "$ref" in schema:
            return {**self._schemas[schema["$ref"].rpartition("/")[2]], **{k: schema[k] for k in schema if k != "$ref"}}
        return schema


class _Placeholders(dict[str, str]):
    def __missing__(self, key: str) -> str:
        return key.upper()


def _content_of(message: Schema) -> tuple[str, Schema]:
    """The media type and the schema of a request's or a response's body."""
    return next(((kind, each.get("schema", {})) for kind, each in message.get("content", {}).items()), ("", {}))
