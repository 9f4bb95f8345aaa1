"""Which requests may go to the user's own sites, and which of them carry the user's credentials. No I/O."""

import re
from collections.abc import Callable

from mendlink import urls
from mendlink.judge.actions import action_urls
from mendlink.judge.actions.sign_in import NOT_SIGNED_IN, SignIn
from mendlink.judge.exchange import Request
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Finding, Reason
from mendlink.settings.check import CheckSettings, HostSettings

# Any other header may be one that signs in.
_NO_CREDENTIAL = lazy_regex(r"(?i)(?:accept[\w-]*|user-agent|host|referer|origin|from|cache-control|pragma|dnt):")

# Healing knows our requests by their User-Agent, and by this where the user has replaced that.
_CHECKER_MARK = "X-Mendlink: check"


class Access:
    """The gateway asks it about every request, so its rules hold for probes and the hops of redirects too."""

    def __init__(self, settings: CheckSettings, overrides: Callable[[str], HostSettings]) -> None:
        self._overrides, self._always = overrides, settings.always_sign_in
        self._content = [re.compile(pattern) for pattern in settings.content_urls]
        self._own: set[str] = set()
        self._named: set[str] = set()
        self._walled: set[str] = set()
        self._headers: dict[str, tuple[str, ...]] = {}
        self._agents: dict[str, str] = {}
        self.applies = any(host.headers for host in settings.hosts.values())  # To any URL at all.

    def add_own(self, url: str) -> None:
        """`url` is one that the user named. Links that act are not requested on its site, nor on that site's twins."""
        self.applies = True
        self._own.add(urls.site_of(url))
        self._named.add(url)

    def set_headers(self, url: str, headers: tuple[str, ...]) -> None:
        """These header lines are for this URL's origin, and no other. A User-Agent is no secret, so twins get it."""
        self._headers[urls.origin_of(url)] = headers
        for line in filter(_is_agent, headers):
            self._agents[urls.site_of(url)] = line

    def is_named(self, url: str) -> bool:
        return url in self._named

    def note_walled(self, url: str) -> None:
        """The site shows nothing without credentials, so there is no use in asking without them first."""
        self._walled.add(urls.site_of(url))

    def all_headers(self, url: str) -> tuple[str, ...]:
        """The user's own header lines for this URL. What is found with them is not for sharing."""
        configured = tuple(f"{name}: {value}" for name, value in self._overrides(url).headers.items())
        return configured + self._headers.get(urls.origin_of(url), ())

    def has_credentials(self, url: str) -> bool:
        return not all(map(_NO_CREDENTIAL.match, self.all_headers(url)))

    def is_declared_content(self, url: str) -> bool:
        """Whether the user says that it only shows something. No pattern can say so of an address with a token."""
        by_pattern = any(pattern.search(url) for pattern in self._content)
        return url in self._named or (by_pattern and not action_urls.carries_token(url))

    def refusal(self, request: Request) -> Finding | None:
        """Why the request is not sent, if it is not."""
        url = request.url
        signed_in = self.has_credentials(url)
        if request.configured or not (signed_in or urls.site_of(url) in self._own) or self.is_declared_content(url):
            return None
        if why := action_urls.why_it_may_act(url, signed_in=signed_in):
            return Finding(Reason.POSSIBLE_ACTION, f"It was not requested, because {why}.")
        # A redirect has led here. What a visitor gets at this address would be taken for what a member gets.
        lacks_credentials = request.signed_in and self.sign_in(url) is SignIn.NEVER and not action_urls.signs_in(url)
        return NOT_SIGNED_IN if lacks_credentials else None

    def sign_in(self, url: str) -> SignIn:
        if not self.applies or not self.has_credentials(url):
            return SignIn.NO_CREDENTIALS
        if not self.is_declared_content(url) and not action_urls.is_content(url):
            return SignIn.NEVER
        # The headers of another host are often for its rate limit, which a request without them would run into.
        site = urls.site_of(url)
        return SignIn.AT_ONCE if self._always or site in self._walled or site not in self._own else SignIn.IF_WALLED

    def headers_for(self, request: Request) -> tuple[str, ...]:
        lines, when = self.all_headers(request.url), self.sign_in(request.url)
        is_wanted = when is SignIn.AT_ONCE if request.signed_in is None else request.signed_in
        if not request.configured and not (is_wanted and when is not SignIn.NEVER):
            lines = tuple(filter(_NO_CREDENTIAL.match, lines))
        agent = self._agents.get(urls.site_of(request.url)) if self._agents else None
        if agent := agent or next(filter(_is_agent, reversed(lines)), None):
            return (*(line for line in lines if not _is_agent(line)), agent, _CHECKER_MARK)
        return lines


def _is_agent(line: str) -> bool:
    return line.lower().startswith("user-agent:")
