import os
import stat
from pathlib import Path

import pytest

from mendlink.atomic_write import ChangedMeanwhile, replace_file

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@posix
def test_a_new_file_gets_the_usual_permissions_and_an_old_one_keeps_its_own():
    Path("usual").touch()
    Path("old").touch(0o640)
    for name in "new", "old":
        replace_file(name, [b"a", b"b"])
    assert os.stat("new").st_mode == os.stat("usual").st_mode
    assert (stat.S_IMODE(os.stat("old").st_mode), Path("old").read_bytes()) == (0o640, b"ab")


@posix
def test_a_symbolic_link_stays_one_even_before_its_target_exists():
    os.symlink("real", "link")
    for data in b"first", b"second":
        replace_file("link", [data])
        assert (os.path.islink("link"), Path("real").read_bytes()) == (True, data)


@posix
def test_a_pipe_is_written_to():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        replace_file("pipe", [b"a"])
        assert reader.read() == b"a"


@posix
def test_a_file_named_by_its_descriptor_is_written_in_place():
    with open("log", "w+b") as log:
        replace_file(f"/dev/fd/{log.fileno()}", [b"a"])
        log.seek(0)
        assert log.read() == b"a"


def test_a_file_that_changed_meanwhile_is_left_alone():
    Path("a").write_bytes(b"edited")
    with pytest.raises(ChangedMeanwhile):
        replace_file("a", [b"new"], expected=b"edit")
    assert (Path("a").read_bytes(), list(Path().glob(".mendlink-*"))) == (b"edited", [])
