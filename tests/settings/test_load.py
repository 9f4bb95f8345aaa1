import os

import pytest

from mendlink import MendlinkError
from mendlink.settings.check import CheckSettings
from mendlink.settings.load import load, stray_variables


def test_file_then_variables_then_flags(write, monkeypatch):
    write({"mendlink.toml": 'timeout = 1\nretries = 1\nconfirm-after = "2h"'})
    monkeypatch.setenv("MENDLINK_TIMEOUT", "2m")
    monkeypatch.setenv("MENDLINK_RETRIES", "2")
    monkeypatch.setenv("MENDLINK_EXCLUDE", "a, b")
    monkeypatch.setenv("MENDLINK_OFFLINE", "yes")
    settings = load(CheckSettings, {"retries": "5", "timeout": None})
    assert (settings.confirm_after, settings.timeout, settings.retries) == (7200, 120, 5)
    assert (settings.exclude, settings.offline) == (("a", "b"), True)


def test_pyproject_is_found_from_a_subfolder_and_its_paths_start_beside_it(write, monkeypatch, tmp_path):
    write({"pyproject.toml": '\ufeff[tool.mendlink]\r\nroot_dir = "public"\r\n', "docs/a.md": ""})
    monkeypatch.chdir("docs")
    assert os.path.abspath(load(CheckSettings).root_dir) == str(tmp_path / "public")


def test_utf_16_as_powershell_writes_it_is_read(tmp_path):
    (tmp_path / "mendlink.toml").write_text("retries = 7", encoding="utf-16")
    assert load(CheckSettings).retries == 7


def test_host_overrides(write):
    write({"mendlink.toml": '[hosts."a.org"]\ninterval = "500ms"\naccept = 403\nheaders = {X-Key = "k"}'})
    host = load(CheckSettings).hosts["a.org"]
    assert (host.interval, host.accept, host.headers) == (0.5, (403,), {"X-Key": "k"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timout = 3", "unknown setting 'timout'; did you mean 'timeout'"),
        ('[hosts."a.org"]\nintervall = 3', "did you mean 'interval'"),
        ("timeout = -1", "mendlink.toml: timeout"),
        ("timeout = ", "not valid UTF-8 TOML"),
        ('allow_networks = ["home"]', "not a network"),
        ("#" * 2_000_000, "at most 1 MB"),
    ],
    ids=range(6),
)
def test_mistakes_are_named(write, text, message):
    write({"mendlink.toml": text})
    with pytest.raises(MendlinkError, match=message):
        load(CheckSettings)


def test_a_bad_header_is_refused_without_being_repeated():
    with pytest.raises(MendlinkError) as caught:
        load(CheckSettings, {"headers": ["X-Key: s3cret\r\nHost: other"]})
    assert "s3cret" not in str(caught.value)


def test_a_misspelt_variable_gets_a_warning(monkeypatch):
    monkeypatch.setenv("MENDLINK_OFLINE", "1")
    assert "did you mean 'MENDLINK_OFFLINE'" in stray_variables()[0]
