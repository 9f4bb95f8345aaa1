"""Which redirect rule a request meets, and where its chain ends. No I/O."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations

from mendlink.heal.site_address import page_key, page_name
from mendlink.store.healing.redirects import RedirectState, StoredRedirect

MAX_HOPS = 20  # A longer chain is followed this far, and the browser asks again from there.
MAX_PARAMETERS = 8  # Those after these count only for a rule that names the whole query.


class RedirectTable:
    """By the keys of pages. `live` are targets that are pages of the site, although a rule leads on from them."""

    def __init__(self, redirects: Iterable[StoredRedirect] = ()) -> None:
        self.rules: dict[str, StoredRedirect] = {}
        self.live = frozenset[str]()
        self.live_targets: set[str] = set()
        self.gone_targets: set[str] = set()
        self._paths: set[str] = set()
        self._spellings: dict[str, set[str]] = {}  # The rules' paths, by their `page_name`.
        self.add(redirects)

    def add(self, redirects: Iterable[StoredRedirect]) -> None:
        """Only while it is being built: afterwards threads share it."""
        for redirect in redirects:
            key, state = page_key(redirect.path), redirect.state
            if key not in self.rules or self.rules[key].changed_at <= redirect.changed_at:
                self.rules[key] = redirect
            self._paths.add(path := key.partition("?")[0])
            self._spellings.setdefault(page_name(path), set()).add(path)
            if state is not RedirectState.REVOKED:
                (self.live_targets if state is RedirectState.ACTIVE else self.gone_targets).add(
                    page_key(redirect.target)
                )

    def rule_for(self, key: str) -> StoredRedirect | None:
        """The one with the most parameters among those whose parameters the request has, as in the exports."""
        if key.partition("?")[0] not in self._paths:
            return None
        return next((self.rules[source] for source in sources_for(key) if source in self.rules), None)

    def rule_for_missing(self, key: str) -> StoredRedirect | None:
        """For a page that is known to be missing, which also meets a rule for another spelling of its path."""
        return self.rule_for(self._respelled(key))

    def allows_guess(self, key: str) -> bool:
        """Not if its rule is revoked, nor if the rules for its path show that the query names the page."""
        rule = self.rule_for(key := self._respelled(key))
        if rule is None:
            return "?" not in key or key.partition("?")[0] not in self._paths
        return rule.state is not RedirectState.REVOKED

    def next_address(self, address: str) -> str | None:
        """Where one rule sends a request for this path and query, whether or not that target is there."""
        rule = self.rule_for(page_key(address))
        if rule is None or rule.state is RedirectState.REVOKED:
            return None
        page, mark, fragment = address.partition("#")
        target = rule.target if "?" in rule.path else with_query(rule.target, page.partition("?")[2])
        return target if "#" in target else target + mark + fragment  # As browsers do (RFC 9110, 10.2.2).

    def destination(self, address: str, is_live: Callable[[str], bool] | None = None) -> str | None:
        """The end of the chain; None if there is no rule, the last target has gone, or the rules form a loop.

        A rule applies only where the site says 404, as it has for `address`. So a chain ends at the first page that is
        there.
        """
        is_live = is_live or self.live.__contains__
        end, seen = None, {page_key(address)}
        for rule, target in self._hops(self._respelled(address)):
            if (key := page_key(target)) in seen:
                return None
            seen.add(key)
            end = target if rule.state is RedirectState.ACTIVE else None
            if end and is_live(page_key(rule.target)):
                break
        return end

    def loops(self, address: str, *, is_unconditional: bool = False) -> bool:
        """Whether the rules lead in a circle. `is_unconditional` is for a server that applies them to any request."""
        seen = [page_key(address), *(page_key(target) for _, target in self._hops(address, is_unconditional))]
        return len(set(seen)) < len(seen)

    def moves(
        self, keys: Iterable[str], guesses: Mapping[str, str | None], is_live: Callable[[str], bool] | None = None
    ) -> dict[str, str | None]:
        """Where these missing pages went: as a redirect says, else as the suggester has guessed."""
        guessed = {key: guess if self.allows_guess(key) else None for key, guess in guesses.items()}
        return guessed | {key: end for key in keys if (end := self.destination(key, is_live))}

    def _respelled(self, address: str) -> str:
        """With its path as the rules spell it, unless it has a rule as it is, or those for other spellings disagree."""
        if not self.rules or self.rule_for(key := page_key(address)):
            return address
        path = address.partition("#")[0].partition("?")[0]
        others = [each + address[len(path) :] for each in self._spellings.get(page_name(key.partition("?")[0]), ())]
        rules = {other: rule for other in others if (rule := self.rule_for(page_key(other)))}
        return min(rules) if len({(rule.target, rule.state) for rule in rules.values()}) == 1 else address

    def _hops(self, address: str, is_unconditional: bool = False) -> Iterator[tuple[StoredRedirect, str]]:
        earlier = None
        for _ in range(MAX_HOPS):
            rule, target = self.rule_for(page_key(address)), self.next_address(address)
            # `/list` may lead to `/list?page=1`, which meets the same rule but is a page.
            if rule is None or target is None or (rule is earlier and not is_unconditional):
                return
            yield rule, target
            earlier, address = rule, target


def sources_for(key: str) -> Iterator[str]:
    """The keys of the rules that a request would meet, the most specific first."""
    yield key
    path, _, query = key.partition("?")
    parameters = query.split("&")[:MAX_PARAMETERS] if query else []
    for size in range(len(parameters), 0, -1):
        yield from (f"{path}?{'&'.join(some)}" for some in combinations(parameters, size))
    yield path


def with_query(target: str, query: str) -> str:
    """A query that did not name the old page may still matter to the new one, as a campaign's tags do."""
    path, mark, fragment = target.partition("#")
    return f"{path}?{query}{mark}{fragment}" if query and "?" not in path else target
