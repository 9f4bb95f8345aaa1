import asyncio
from pathlib import Path

import pytest

import mendlink
from mendlink.api import Options
from mendlink.settings.check import CheckSettings


def verdicts(report):
    return [(link.url, link.verdict, link.occurrences) for link in report.links]


def test_check_and_check_async_agree_even_inside_an_event_loop(web, write):
    write({"a.md": f"[a](gone.md) <{web.host().url('/gone')}>"})
    report = mendlink.check("a.md", host_interval=0)

    async def both():
        return await mendlink.check_async([Path("a.md")], host_interval="0s"), mendlink.check(host_interval=0)

    assert [verdicts(other) for other in asyncio.run(both())] == [verdicts(report)] * 2
    assert [link.reason for link in report.failures] == [mendlink.Reason.MISSING_FILE, mendlink.Reason.NOT_FOUND]
    assert report.exit_code == 1


def test_a_misspelt_option_is_an_error():
    with pytest.raises(mendlink.MendlinkError, match="did you mean 'offline'"):
        mendlink.check(ofline=True)


def test_every_setting_but_those_of_output_is_a_typed_option():
    assert set(Options.__annotations__) ^ set(CheckSettings.__struct_fields__) == {"config", "format", "output", "all"}
