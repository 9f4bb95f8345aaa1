"""What to do next, drawn from what happened."""

import os

from mendlink import urls
from mendlink.judge.mending import why_withheld
from mendlink.model import Link, Reason, Report, Verdict
from mendlink.model.results import count_reasons

_NOT_DEAD_PAGES = (Reason.MISSING_ANCHOR, Reason.INVALID_URL)
_MANY = 25
_MOST_HINTS = 2


def next_steps(report: Report) -> list[str]:
    failures = report.failures
    reasons = count_reasons(report)
    web = [link for link in report.links if link.verdict is not Verdict.SKIPPED and urls.has_web_scheme(link.url)]
    cut_off = sum(reasons[reason] for reason in (Reason.DNS, Reason.REFUSED, Reason.TIMEOUT, Reason.OUR_FAULT))
    rooted = sum(link.reason is Reason.MISSING_FILE and link.occurrences[0].written[:1] == "/" for link in failures)
    limited_by_github = any(link.reason is Reason.RATE_LIMITED and "//github.com/" in link.url for link in web)
    moved = (link for link in web if link.reason is Reason.PERMANENT_REDIRECT and not link.excuse)
    hints = [
        (
            len(web) >= 3 and cut_off == len(web),
            "No host answered at all. Is the network up, or does it need a proxy (https_proxy)? "
            "--offline checks local links only.",
        ),
        (
            bool(report.built_command),
            f"To settle what the sources leave in doubt, build the site and run `{report.built_command}`.",
        ),
        (
            rooted >= 5 and 2 * rooted > len(failures) and not report.built,
            "Most failing links start with /. If the site's root is another folder, name it with --root-dir.",
        ),
        (
            any(map(_may_be_mended, failures)),
            "`mendlink fix` shows a diff that mends what can be mended.",
        ),
        (
            bool(report.edit_screens) and any(map(_has_a_remedy, failures)),
            "`mendlink fix wordpress:URL` shows what can be mended in the site's own posts.",
        ),
        (any(map(_is_in_an_editable_file, moved)), "`mendlink fix --redirects` shows a diff with the new addresses."),
        (
            any(link.reason is Reason.UNTRACKED_FILE for link in failures),
            "Add the files that are linked to with `git add`.",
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
            bool(failures),
            "To leave a link out, use --exclude PATTERN, or <!-- mendlink: ignore-next-line --> above it.",
        ),
        (reasons[Reason.OFFLINE] > 0, "Run without --offline to check the web links too."),
    ]
    return [*report.hints, *(hint for applies, hint in hints if applies)][:_MOST_HINTS]


def _may_be_mended(link: Link) -> bool:
    return _has_a_remedy(link) and _is_in_an_editable_file(link)


def _has_a_remedy(link: Link) -> bool:
    """Whether a dead web link has a new home or an archived copy is only known once `fix` has looked."""
    has_remedy = link.evident or (urls.is_web(link.url) and link.reason not in _NOT_DEAD_PAGES)
    return has_remedy and why_withheld(link, link.standing) is None


def _is_in_an_editable_file(link: Link) -> bool:
    from mendlink.extract.formats import is_editable

    return any(is_editable(at.source) and os.path.isfile(at.source) for at in link.occurrences)
