"""The plain settings in a conf.py, read without running it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

from mendlink.sources.config import COMPUTED
from mendlink.sources.resolving.project_files import ProjectFiles

MAX_SETTING_ITEMS = 10_000

_SETTING = re.compile(r"(?m)^(?:project|extensions|master_doc|root_doc|html_theme|source_suffix)\b|\bsphinx")


def has_conf(project: ProjectFiles) -> bool:
    """Whether a folder has Sphinx's conf.py. Nikola has one too, as have many packages."""
    names = project.files.listing(project.root).files
    if "conf.py" not in names:
        return False
    if not names.isdisjoint({"index.rst", "contents.rst"}):
        return True
    if "__init__.py" in names and "index.md" not in names:
        return False
    text = project.text(project.path("conf.py"))
    return _SETTING.search(text) is not None and "BLOG_TITLE" not in text


def parse_conf(path: str, text: str) -> dict[str, object]:
    """Both branches of an `if` count, and what is added to a list in either. Raises ValueError with the cause."""
    values: dict[str, object] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            for statement in _statements(ast.parse(text).body):
                _apply(statement, values)
    except SyntaxError as error:
        raise ValueError(f"{error.msg} (line {error.lineno})") from None
    except (RecursionError, MemoryError):
        raise ValueError("it is nested too deeply") from None
    return values


def _statements(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.If | ast.Try):
            yield from _statements([*statement.orelse, *statement.body])
        else:
            yield statement


def _apply(statement: ast.stmt, values: dict[str, object]) -> None:
    match statement:
        case ast.Assign([ast.Name(name), *_], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
            values[name] = _value(value, values)
        case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant(str(key)))], value):
            values[name] = _merged(values.get(name), {key: _value(value, values)})
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "update"), [value])):
            values[name] = _merged(values.get(name), _value(value, values))
        case ast.ImportFrom(_, [ast.alias("*")]) | ast.Expr(
            ast.Call(ast.Name("exec") | ast.Attribute(ast.Call(ast.Name("globals" | "locals")), "update"))
        ):
            values["intersphinx_mapping"] = COMPUTED  # Shared settings nearly always have one.
        case ast.AugAssign(ast.Name(name), ast.Add(), value):
            values[name] = _added(values.get(name), _value(value, values))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "insert" | "extend" as method), [*_, value])):
            more = _value(value, values)
            values[name] = _added(values.get(name), more if method == "extend" else [more])


def _value(node: ast.expr | None, values: dict[str, object]) -> object:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return values.get(name, COMPUTED)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_value(item, values) for item in items]
        case ast.Dict(keys, items) if None not in keys:
            return {
                key.value: _value(item, values)
                for key, item in zip(keys, items, strict=True)
                if isinstance(key, ast.Constant) and isinstance(key.value, str)
            }
        case ast.BinOp(left, ast.Add(), right):
            return _added(_value(left, values), _value(right, values))
    return COMPUTED


def _merged(left: object, right: object) -> object:
    return left | right if isinstance(left, dict) and isinstance(right, dict) else COMPUTED


def _added(left: object, right: object) -> object:
    if isinstance(left, list) or isinstance(right, list):
        return [item for side in (left, right) if isinstance(side, list) for item in side][:MAX_SETTING_ITEMS]
    return (left + right)[:MAX_SETTING_ITEMS] if isinstance(left, str) and isinstance(right, str) else COMPUTED
