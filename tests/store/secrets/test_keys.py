import base64
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mendlink.store.secrets.keys import KeyFile, KeyFileError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "keys" / "mendlink.key"


def test_those_who_start_at_once_end_up_with_one_private_key(path):
    assert KeyFile(str(path)).decrypt("encrypted:x") is None and not path.parent.exists()
    with ThreadPoolExecutor(8) as threads:
        stored = list(threads.map(lambda n: KeyFile(str(path)).encrypt(f"sécret {n}"), range(8)))
    assert [KeyFile(str(path)).decrypt(each) for each in stored] == [f"sécret {n}" for n in range(8)]
    assert list(path.parent.iterdir()) == [path] and stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_group_that_may_write_the_database_may_read_its_key(path):
    Path("db").touch()
    os.chmod("db", 0o664)
    KeyFile(str(path), like="db").encrypt("a")
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_two_key_files_can_be_joined(tmp_path):
    one, other = KeyFile(str(tmp_path / "one")), KeyFile(str(tmp_path / "other"))
    Path(other.path).write_bytes(b"\xef\xbb\xbf" + base64.b64encode(b"\xfb\xff" * 16) + b"\r\n")
    stored = one.encrypt("a"), other.encrypt("b")
    assert one.decrypt(stored[1]) is None
    Path(one.path).write_bytes(Path(other.path).read_bytes() + Path(one.path).read_bytes())
    assert [one.decrypt(each) for each in stored] == ["a", "b"]


@pytest.mark.parametrize("content", [b"", b"too short", b"\xff\xfe"])
def test_a_damaged_key_file_is_named_and_never_replaced(path, content):
    key_file = KeyFile(str(path))
    stored = key_file.encrypt("a")
    path.write_bytes(content)
    assert key_file.decrypt(stored) is None
    with pytest.raises(KeyFileError, match=r"mendlink\.key cannot be used"):
        key_file.encrypt("b")
    assert path.read_bytes() == content
