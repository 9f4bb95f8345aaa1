import pytest

from mendlink.model import MendlinkError
from mendlink.settings.check import HostSettings
from mendlink.settings.service import SiteSettings
from mendlink.watch import sites
from mendlink.watch.service import NotFound


def test_a_private_address_is_refused_by_the_settings_name(watching):
    with pytest.raises(MendlinkError, match="allow_networks"):
        watching(allow_networks=()).add("http://127.0.0.1:9/")


def test_names_are_per_organisation(watch):
    watch.add()
    other = sites.ensure_organisation(watch.service, "other")
    with pytest.raises(NotFound):
        sites.get_site(watch.service, other, "docs")
    assert sites.add_site(watch.service, other, "docs").outbound is False
    with pytest.raises(MendlinkError, match="already has"):
        watch.add()


def test_only_the_command_line_may_name_files(watch, write):
    write({"docs/a.md": "", "secrets/b.md": ""})
    site = watch.add("docs")
    assert sites.edit_site(watch.service, site, sources=site.sources).sources == site.sources
    for change in (
        {"sources": ["secrets"]},
        {"sources": ["file:///"]},
        *({"settings": SiteSettings(**{key: "/"})} for key in ("root_dir", "built")),
    ):
        with pytest.raises(MendlinkError, match="command line"):
            sites.edit_site(watch.service, site, **change)


def test_bad_input_is_named(watch):
    for sources, options, named in [
        (["nowhere"], {}, "no such file"),
        (["-"], {}, "standard input"),
        (["http://["], {}, "not a valid URL"),
        ([], {"name": "a/b"}, "cannot name a site"),
        ([], {"sweep_cron": "nightly"}, "sweep_cron"),
        ([], {"timezone": "Mars/Olympus"}, "timezone"),
        ([], {"healthy_every": 0}, "healthy_every"),
        ([], {"hosts": {"a.localhost": HostSettings(interval=3600)}}, "interval"),
    ]:
        with pytest.raises(MendlinkError, match=named):
            watch.add(*sources, **options)
