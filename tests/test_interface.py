"""What a release has offered stays on offer. `interface.txt` may gain lines, and never loses one."""

import inspect
import json
from pathlib import Path

import click

import mendlink
from mendlink.api import Options
from mendlink.report import json as json_report
from mendlink.settings.check import GeneratorSettings, HostSettings
from mendlink.settings.load import known_keys
from mendlink.settings.service import SiteSettings
from mendlink.web.app import ROUTERS
from scripts.write_reference import commands

PINNED = Path(__file__).with_name("interface.txt")


def python_names():
    for name in mendlink.__all__:
        thing = getattr(mendlink, name)
        yield f"export {name}"
        yield from (f"export {name}.{member}" for member in getattr(thing, "__members__", ()))
        if fields := getattr(thing, "__struct_fields__", None):
            properties = [key for key, value in vars(thing).items() if isinstance(value, property)]
            yield from (f"export {name}.{field}" for field in [*fields, *properties])
        elif name.endswith("Middleware"):
            yield from (f"export {name}({argument})" for argument in inspect.signature(thing).parameters)
    yield from (f"export check({option})" for option in Options.__annotations__)


def flags():
    for name, command in commands():
        yield f"command {name}"
        options = [param for param in command.params if isinstance(param, click.Option)]
        yield from (f"command {name} {flag}" for option in options for flag in [*option.opts, *option.secondary_opts])


def settings():
    yield from (f"setting {key}" for key in known_keys())
    yield from (f"setting hosts.{key}" for key in HostSettings.__struct_fields__)
    yield from (f"setting generator.{key}" for key in GeneratorSettings.__struct_fields__)
    yield from (f"site setting {key}" for key in SiteSettings.__struct_fields__)


def report_fields():
    occurrence = mendlink.Occurrence("a.md", 1, 1, "x")
    reason, hop = mendlink.Reason.GONE, mendlink.Redirect(301, "y")
    link = mendlink.Link("x", reason.verdict, reason, "", 410, (hop,), 1, mendlink.Standing.DEAD, (occurrence,))
    report = mendlink.Report((link,), problems=(mendlink.Problem("a", "b"),))

    def paths(value, above):
        for key, inner in value.items() if isinstance(value, dict) else ():
            yield f"{above}{key}"
            yield from paths(inner[0] if isinstance(inner, list) and inner else inner, f"{above}{key}.")

    yield from paths(json.loads("".join(json_report.render(report, everything=True))), "json ")
    yield from (f"reason {reason} {reason.verdict}" for reason in mendlink.Reason)


def routes():
    yield from (
        f"route {method} {route.path}" for router in ROUTERS for route in router.routes for method in route.methods
    )


def interface():
    return {*python_names(), *flags(), *settings(), *report_fields(), *routes()}


def test_nothing_that_was_offered_is_gone():
    assert set(PINNED.read_text().splitlines()) - interface() == set()


def test_nothing_is_offered_by_accident():
    assert interface() - set(PINNED.read_text().splitlines()) == set(), "if it is meant, add it to interface.txt"
