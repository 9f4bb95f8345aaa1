"""A model of Save Page Now 2, on the host of a model of the Wayback Machine."""

import datetime as dt
import json
from urllib.parse import parse_qs, unquote

from tests.support.wayback import Wayback
from tests.support.web import Answer

ACCESS, SECRET = "AccessKey7f3", "SecretKey91c"
KEYS = f"{ACCESS}:{SECRET}"


def as_json(**fields):
    return Answer(body=json.dumps(fields), headers={"Content-Type": "application/json"})


def error(code, message="It did not work."):
    return as_json(status="error", status_ext=f"error:{code}", message=message)


class SavePageNow(Wayback):
    """A job is pending for `polls` polls. As in the real one, a new capture is not in the index yet.

    `refusals` and `endings` map a URL to the answers, one a try, to its submission and to its job's last poll.
    `others` is the number of captures that somebody else has under way with the account.
    """

    def __init__(self, web):
        super().__init__(web)
        self.polls, self.at_once, self.others, self.daily_limit = 1, 12, 0, 1000
        self.refusals, self.endings = {}, {}
        self.submitted, self.jobs, self.running, self.most_running = [], {}, {}, 0
        self.on_submission = lambda: None
        self.settings |= {"archive_save_url": self.host.url("/save"), "archive_save_interval": 0}
        self.flags = [f"--{key.replace('_', '-')}={value}" for key, value in self.settings.items()]

    def _answer(self, request):
        if not request.path.startswith("/save"):
            return super()._answer(request)
        if request.headers.get("authorization") != f"LOW {KEYS}":
            return 401
        if request.headers.get("accept") != "application/json":
            return "<html>Save Page Now</html>"
        if request.path == "/save" and request.method == "POST":
            assert request.headers["content-type"] == "application/x-www-form-urlencoded"
            return self._submit(parse_qs(request.body.decode())["url"][0])
        if request.path == "/save/status/user":
            busy = len(self.running) + self.others
            done, limit = len(self.jobs) - len(self.running), self.daily_limit
            return as_json(
                available=self.at_once - busy, processing=busy, daily_captures=done, daily_captures_limit=limit
            )
        return self._status(unquote(request.path.removeprefix("/save/status/")))

    def _submit(self, url):
        self.submitted.append(url)
        self.on_submission()
        if self.refusals.get(url):
            return self.refusals[url].pop(0)
        if len(self.running) + self.others >= self.at_once:
            return error("user-session-limit")
        job = f"spn2-{len(self.submitted)}/opaque?"
        self.jobs[job], self.running[job] = url, 0
        self.most_running = max(self.most_running, len(self.running))
        return as_json(url=url, job_id=job)

    def _status(self, job):
        if job not in self.jobs:
            return 404
        if job in self.running and self.running[job] < self.polls:
            self.running[job] += 1
            return as_json(status="pending", job_id=job, resources=[])
        self.running.pop(job, None)
        if self.endings.get(url := self.jobs[job]):
            return self.endings[url].pop(0)
        return as_json(status="success", timestamp=f"{dt.datetime.now(dt.UTC):%Y%m%d%H%M%S}", original_url=url)
