"""An archive on loopback that answers as the Wayback Machine does."""

import datetime as dt
import email.utils
import json
import re
from urllib.parse import parse_qs, urlsplit

from tests.support.web import Answer, page

_COLUMNS = ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"]


def _date(timestamp):
    return dt.datetime.strptime(timestamp, "%Y%m%d%H%M%S").replace(tzinfo=dt.UTC)


class Wayback:
    """`trouble` holds answers that are given, one a request, before the archive behaves again."""

    def __init__(self, web):
        self.captures, self.trouble = {}, []
        self.host = web.host(otherwise=self._answer)
        self.url, self.cdx = self.host.url("/web"), self.host.url("/cdx/search/cdx")
        self.settings = {"archive_url": self.url, "archive_cdx": self.cdx, "archive_interval": 0, "host_interval": 0}
        self.flags = [f"--{key.replace('_', '-')}={value}" for key, value in self.settings.items()]

    def add(self, url, day, answer=None, *, listed=None, played=True, original=None, digest=None):
        """Record a capture on a day such as `20080710`, and give the address of its snapshot.

        `listed` is its status in the index. Unless it is `played`, the answer is the archive's own. `original` is
        the URL that was really captured, which the index takes for `url`.
        """
        answer = answer if isinstance(answer, Answer) else Answer(body=page("Tides") if answer is None else answer)
        timestamp = day.ljust(14, "0")
        row = [url, timestamp, original or url, "text/html", listed or str(answer.status), digest or timestamp, "900"]
        self.captures.setdefault(url, {})[timestamp] = (row, answer, played)
        return f"{self.url}/{timestamp}/{url}"

    @property
    def lookups(self):
        return [request for request in self.host.seen if request.path.startswith("/cdx/")]

    @property
    def replays(self):
        return [request for request in self.host.seen if request.path.startswith("/web/")]

    def _answer(self, request):
        if self.trouble:
            return self.trouble.pop(0)
        if request.path.startswith("/cdx/search/cdx?"):
            return self._index({key: values[0] for key, values in parse_qs(urlsplit(request.path).query).items()})
        found = re.fullmatch(r"/web/(\d{14})(?:id_)?/(.+)", request.path)
        if not found or found[1] not in self.captures.get(found[2], {}):
            return 404
        _, answer, played = self.captures[found[2]][found[1]]
        memento = {"Memento-Datetime": email.utils.format_datetime(_date(found[1]), usegmt=True)} if played else {}
        return Answer(answer.status, answer.body, answer.headers | memento)

    def _index(self, query):
        rows = sorted(row for row, _, _ in self.captures.get(query["url"], {}).values())
        if "filter" in query:
            column, _, pattern = query["filter"].removeprefix("!").partition(":")
            rows = [row for row in rows if not re.fullmatch(pattern, row[_COLUMNS.index(column)])]
        if query.get("sort") == "closest":
            rows.sort(key=lambda row: abs(_date(row[1]) - _date(query["closest"])))
        table = [_COLUMNS, *rows[: int(query["limit"])]] if rows else []
        return Answer(body=json.dumps(table), headers={"Content-Type": "application/json"})
