"""What to do next, drawn from what happened."""

from collections import Counter

from mendlink import urls
from mendlink.model import Reason, Report, Verdict
from mendlink.urls import is_web

_MENDABLE = (Reason.NOT_FOUND, Reason.GONE, Reason.PARKED)
_MANY = 25
_MOST_HINTS = 2


def next_steps(report: Report) -> list[str]:
    failures = report.failures
    reasons = Counter([link.reason for link in report.links if link.verdict is not Verdict.OK])
    web = [link for link in report.links if link.verdict is not Verdict.SKIPPED and urls.has_web_scheme(link.url)]
    cut_off = sum(reasons[reason] for reason in (Reason.DNS, Reason.REFUSED, Reason.TIMEOUT, Reason.OUR_FAULT))
    rooted = sum(link.reason is Reason.MISSING_FILE and link.occurrences[0].written[:1] == "/" for link in failures)
    limited_by_github = any(link.reason is Reason.RATE_LIMITED and "//github.com/" in link.url for link in web)
    in_files = [link for link in failures if not all(is_web(place.source) for place in link.occurrences)]
    hints = [
        (
            len(web) >= 3 and cut_off == len(web),
            "No host answered at all. Is the network up, or does it need a proxy (https_proxy)? "
            "--offline checks local links only.",
        ),
        (
            rooted >= 5 and 2 * rooted > len(failures),
            "Most failing links start with /. If the site's root is another folder, name it with --root-dir.",
        ),
        (
            any(link.suggestions or link.reason in _MENDABLE for link in in_files),
            "`mendlink fix` shows a diff that mends what can be mended.",
        ),
        (
            len(failures) >= _MANY,
            "To fail only on new breakage, run once with --baseline FILE --write-baseline, then with --baseline FILE.",
        ),
        (limited_by_github, "Set GITHUB_TOKEN to have GitHub's API answer for repositories."),
        (
            reasons[Reason.RATE_LIMITED] > 0 and not limited_by_github,
            "A host limits how often it is asked; give it a longer `interval` under `hosts` in mendlink.toml.",
        ),
        (
            reasons[Reason.GENERATED] > 0,
            "To settle the links that the site's generator may make, build the site and check its output folder.",
        ),
        (
            bool(failures),
            "To leave a link out, use --exclude PATTERN, or <!-- mendlink: ignore-next-line --> above it.",
        ),
        (reasons[Reason.OFFLINE] > 0, "Run without --offline to check the web links too."),
    ]
    return [hint for applies, hint in hints if applies][:_MOST_HINTS]
