import gzip

import pytest

from mendlink.heal.pages import access_log
from mendlink.heal.pages.access_log import NotFoundCounter


def line(target, status=404, method="GET"):
    return f'192.0.2.1 - - [01/Jun/2010:08:00:00 +0000] "{method} {target} HTTP/1.1" {status} 169\n'


@pytest.fixture
def read(write):
    def read(content):
        write({"log": content})
        missing = NotFoundCounter()
        return missing, missing.read("log")

    return read


@pytest.mark.parametrize(
    "content",
    [
        line("/old"),
        line("/old").replace("\n", ' "-" "Agent [x] \\"1\\" 200"\r\n'),
        "www.site.example:443 " + line("/old").replace("\n", ' "https://a.example/" "Agent/1"'),
        "\ufeff" + line("http://site.example/old") + "\n",
        gzip.compress(line("/old").encode(), mtime=0),
    ],
)
def test_each_format_is_read(read, content):
    missing, problems = read(content)
    assert (missing.hits, problems) == ({"/old": 1}, [])


def test_only_peoples_404s_count_and_tracking_does_not_split_them(read):
    asked = ["/rare", "/old", "/old?utm_source=a", "/index.php?id=7&sid=secret", "/logo.png", "/.env", "/api/users"]
    missing, _ = read("".join(map(line, asked)) + line("/fine", 200) + line("/form", method="POST"))
    assert missing.hits.most_common() == [("/old", 2), ("/rare", 1), ("/index.php?id=7", 1)]
    assert missing.left_out == 4


def test_escaped_and_raw_bytes_are_one_path(read):
    missing, _ = read(line("/k\\xC3\\xa4se") + line("/käse") + line("/k%C3%A4se") + line('/a\\"') + line("/a\\x22"))
    assert missing.hits == {"/k%C3%A4se": 3, "/a%22": 2}


def test_strange_lines_are_counted_and_the_rest_is_read(read):
    missing, (problem,) = read(b"\xff" * 200_000 + b"\n" + line("/old").encode())
    assert missing.hits == {"/old": 1}
    assert "skipped 1 of its lines" in problem.message
    assert not problem.fatal


def test_another_kind_of_file_is_named_as_such(read):
    _, (problem,) = read('{"status": 404}\n')
    assert problem.fatal
    assert "no line" in problem.message


def test_a_log_that_is_cut_short_keeps_what_was_read(read):
    missing, (problem,) = read(gzip.compress(line("/old").encode() * 1000)[:-4])
    assert missing.hits["/old"] > 500
    assert problem.fatal


def test_a_flood_of_paths_does_not_push_out_the_frequent_one(read, monkeypatch):
    monkeypatch.setattr(access_log, "MAX_DISTINCT_PATHS", 10)
    missing, _ = read(line("/old") * 2 + "".join(line(f"/made-up-{number}") for number in range(100)))
    assert len(missing.hits) <= 10
    assert missing.hits["/old"] == 2
