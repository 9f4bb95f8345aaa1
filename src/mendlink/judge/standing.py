"""From a history of verdicts to a standing."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from mendlink.model import Reason, Standing, Verdict

GRACE_SECONDS = 7 * 86400

OUTAGE = (
    "nearly every host failed to resolve or connect, even those known to be healthy, so the fault is probably on this "
    "side; those failures were not recorded"
)
NO_CONNECTION = frozenset({Reason.DNS, Reason.REFUSED, Reason.TIMEOUT})


class History(Struct, frozen=True, gc=False):
    """All that must be kept of a link's checks. `failures` and `broken` count the current run; times are Unix times."""

    last_ok_at: float | None = None
    failures: int = 0
    broken: int = 0
    counted_at: float | None = None

    @property
    def standing(self) -> Standing:
        if self.broken >= 2 or self.failures >= 3:
            return Standing.DEAD
        if self.failures:
            return Standing.FAILING
        return Standing.UNKNOWN if self.last_ok_at is None else Standing.HEALTHY

    def after(self, verdict: Verdict, now: float, confirm_after: float) -> "History":
        if verdict is Verdict.OK:
            return History(last_ok_at=now)
        if verdict not in (Verdict.BROKEN, Verdict.UNREACHABLE):
            return self
        if self.counted_at is not None and now - self.counted_at < confirm_after:
            return self
        return History(self.last_ok_at, self.failures + 1, self.broken + (verdict is Verdict.BROKEN), now)

    def in_grace(self, now: float) -> bool:
        """Whether it worked so lately that being unreachable is no reason to fail a run yet."""
        recent = self.last_ok_at is not None and now - self.last_ok_at <= GRACE_SECONDS
        return recent and self.standing is not Standing.DEAD


def is_our_outage(outcomes: Iterable[tuple[str, Reason]], healthy_hosts: Collection[str]) -> bool:
    """Whether nearly every host failed to resolve or connect, hosts known to be healthy included.

    `outcomes` pairs each checked link's host with the reason found. One or two hosts can fail together by chance.
    """
    silent: set[str] = set()
    heard: set[str] = set()
    for host, reason in outcomes:
        (silent if reason in NO_CONNECTION else heard).add(host)
    silent -= heard
    lost = sum(host in healthy_hosts for host in silent)
    return len(silent) >= max(3, 9 * len(heard)) and lost >= 2
