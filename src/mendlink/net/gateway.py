"""Every request for a link, an archive or a webhook is paced and guarded here."""

import asyncio
from collections.abc import Awaitable, Callable, Container, Coroutine, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

from msgspec import structs

from mendlink.judge.exchange import TURN, Reply, Request
from mendlink.judge.exclusions import ExcludePatterns
from mendlink.judge.retry_after import requested_wait
from mendlink.model import Finding, Reason
from mendlink.net import failures, proxies
from mendlink.net.access import Access
from mendlink.net.batch import Batch
from mendlink.net.client import Client
from mendlink.net.clock import Clock
from mendlink.net.guard import Guard
from mendlink.net.multi import IDLE_SECONDS
from mendlink.net.pacer import Lane, Pacer
from mendlink.net.workarounds import Workarounds
from mendlink.settings.check import CheckSettings, HostSettings
from mendlink.urls import authority_of, host_of, origin_of, port_of, site_of
from mendlink.urls.networks import is_loopback, is_public

Done = Callable[[Reply], None]
# `reserve(host, gap)` claims the host's next turn among all processes: 0 if it is ours now, else the seconds to wait.
Reserve = Callable[[str, float], Awaitable[float]]

INTERVAL, SERVICE_INTERVAL = 0.2, 2.0

_NO_OVERRIDES = HostSettings()
_OUTBOUND_OFF = Finding(Reason.OFFLINE, "Other hosts are not asked while outbound checking is off.")
_MAY_ASK_TO_WAIT = (429, 503, 403)
_SLOWEST, _SLOWDOWN_FROM = 4.0, 0.25


class Destination(NamedTuple):
    """Where a connection to a host may go: to one of `addresses`, or through the user's `proxy`."""

    addresses: list[str]
    proxy: str

    @property
    def is_private(self) -> bool:
        return bool(self.addresses) and not any(map(is_public, self.addresses))


class Gateway:
    """Use it with `async with`, on one event loop.

    `strict` is for the service: no request may reach a private address outside `allow_networks`, and proxy variables
    are ignored. `resolve` holds `host:port:address` entries that stand in for the resolver. `on_hold` and `on_delay`
    hear of a host's Retry-After and Crawl-delay, to pass them on to other processes. With `only`, a URL that it does
    not pass is never asked for, however the request came about. A redirect is not followed to a URL for which
    `excluded` gives a finding; by default it goes by the setting `exclude`.
    """

    def __init__(
        self,
        settings: CheckSettings,
        *,
        strict: bool = False,
        reserve: Reserve | None = None,
        clock: Clock | None = None,
        resolve: Sequence[str] = (),
        on_hold: Callable[[str, float], None] = lambda *_: None,
        on_delay: Callable[[str, float], None] = lambda *_: None,
        only: Callable[[str], bool] | None = None,
        excluded: Callable[[str], Finding | None] | None = None,
        refused: Callable[[str], Finding | None] | None = None,
    ) -> None:
        self.settings, self.clock = settings, clock or Clock()
        self._reserve, self.on_hold, self.on_delay, self._only = reserve, on_hold, on_delay, only
        self._excluded = excluded or ExcludePatterns(settings.exclude).finding_of
        self._refused = refused
        self._usual_interval = SERVICE_INTERVAL if strict else INTERVAL
        self._guard = Guard(settings.allow_networks, private=settings.private and not strict)
        slots, connections = _descriptor_budget(settings.concurrency)
        self.pacer = Pacer(slots, self.clock)
        self.user_agent = agent = f"mendlink (+{settings.contact})" if settings.contact else "mendlink (link checker)"
        self._resolve = resolve
        client = partial(
            Client, user_agent=agent, timeout=settings.timeout, max_connections=connections, resolve=resolve
        )
        self._clients = {trusted: client(partial(self._guard.allows, trusted=trusted)) for trusted in (False, True)}
        self._proxies = proxies.Proxies() if not strict and proxies.Proxies.are_set() else None
        # This one connects to nothing but the user's own proxy; the hosts behind it are judged by name beforehand.
        self._proxy_client = client(lambda _: True)
        self._lookups: dict[str, asyncio.Task[list[str]]] = {}
        self._lanes: dict[str, Lane] = {}
        self._second_lanes: dict[str, Lane] = {}
        self._overrides = {name.lower(): override for name, override in settings.hosts.items()}
        self.access = Access(settings, self.overrides)
        self._workarounds = Workarounds(self.fetch, settings.timeout)
        self._completed = Batch[Lane](self.pacer.complete)
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.pacer.close()
        self._workarounds.close()
        for task in [*self._tasks, *self._lookups.values()]:
            task.cancel()
        for client in [*self._clients.values(), self._proxy_client]:
            client.close()

    async def fetch(self, request: Request) -> Reply:
        """One request, when its host's turn comes. Failures are in the reply, never raised."""
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self.send(request, lambda reply: None if future.done() else future.set_result(reply))
        return await future

    def send(self, request: Request, done: Done, lane: Lane | None = None) -> None:
        """`done` is always called later, never from within this call."""
        if refusal := self.refusal(request):
            asyncio.get_running_loop().call_soon(done, Reply(failure=refusal))
            return
        lane = lane or self.lane(request.url)
        self.pacer.queue(lane, partial(self._take_turn, lane, request, done))

    def refusal(self, request: Request) -> Finding | None:
        """Why the request may not be sent, whatever its host's address is."""
        if self._only and not self._only(request.url):
            return _OUTBOUND_OFF
        if self._refused and (refusal := self._refused(request.url)):
            return refusal
        if request.redirected_from and (exclusion := self._exclusion(request)):
            return exclusion
        return self.access.refusal(request) if self.access.applies else None

    async def destination(self, url: str, trusted: bool) -> Destination | Finding:
        """For a browser, which makes its own connections: the host's addresses that the guard allows."""
        host, proxy = host_of(url), self._proxies.for_url(url) if self._proxies else ""
        known = [entry.split(":", 2)[2] for entry in self._resolve if entry.startswith(f"{host}:{port_of(url)}:")]
        if not known and host.endswith(".localhost"):  # RFC 6761, as libcurl and browsers have it.
            known = ["127.0.0.1", "::1"]
        found = known or await (
            proxies.addresses_of(host) if proxy else proxies.addresses_of(host, self.settings.timeout)
        )
        allowed = [address for address in found if self._guard.allows(address, trusted)]
        if allowed != found and (proxy or not allowed):
            return failures.refused_by_guard(url, next(address for address in found if address not in allowed))
        return Destination(allowed, proxy) if allowed or proxy else failures.unresolved(url)

    def heed(self, url: str, reply: Reply) -> Reply:
        """Backs off from a host if a reply that came by another way asks for it."""
        return self._back_off(self.lane(url), reply) if reply.status in _MAY_ASK_TO_WAIT else reply

    @property
    def is_idle(self) -> bool:
        """Whether no request is on the wire, or still holds its slot."""
        return not self._completed and all(client.is_idle for client in [*self._clients.values(), self._proxy_client])

    def lane(self, url: str) -> Lane:
        host = host_of(url)
        lane = self._lanes.get(host)
        if lane is None:
            override = self.overrides(url)
            interval = self.settings.interval_of(override, default=self._usual_interval)
            lane = self._lanes[host] = Lane(host, interval, override.concurrency or self.settings.host_concurrency)
        return lane

    def slow_lane(self, url: str, interval: float, *, apart: bool = False) -> Lane:
        """The host's lane, with at least this interval. `apart` gives a second one, so that the first is not slowed."""
        lane = self.lane(url)
        if apart:
            lane = self._second_lanes.setdefault(lane.host, Lane(lane.host, lane.interval, lane.concurrency))
        self.pacer.set_interval(lane, max(lane.interval, interval))
        return lane

    def treat_as_own(self, url: str) -> None:
        """A user's own site can take more than a stranger's, unless they have set an interval."""
        self.access.add_own(url)
        lane = self.lane(url)
        default = 0.0 if is_loopback(lane.host) else INTERVAL
        self.pacer.set_interval(lane, self.settings.interval_of(self.overrides(url), default=default))

    def overrides(self, url: str) -> HostSettings:
        return override_for(self._overrides, url)

    def accepted(self, url: str) -> Container[int]:
        return self.overrides(url).accept if self._overrides else ()

    def headers_for(self, url: str) -> tuple[str, ...]:
        """The user's own header lines for this URL. What is found with them is not for sharing."""
        return self.access.all_headers(url)

    def forget_idle_hosts(self) -> None:
        """For a process that lives long: drops the state of hosts that have nothing queued and no wait to keep."""
        now = self.clock.monotonic()
        self._workarounds.forget_old(now)
        self._lanes = {
            host: lane
            for host, lane in self._lanes.items()
            if lane.waiting or lane.in_flight or lane.jobs or max(lane.next_at, lane.closed_until) > now
        }

    def _exclusion(self, hop: Request) -> Finding | None:
        """A seed or an ignored page is read for its links whatever is excluded, so it may redirect within its site."""
        first, finding = hop.redirected_from, self._excluded(hop.url)
        if finding and site_of(first) == site_of(hop.url) and (self.access.is_named(first) or self._excluded(first)):
            return None
        return finding

    def _take_turn(self, lane: Lane, request: Request, done: Done) -> None:
        complete = partial(self._complete, lane, request, done)
        if lane.closed_until > lane.sent_at:
            self.pacer.release(lane)
            asyncio.get_running_loop().call_soon(complete, _rate_limited(lane.host, lane.closed_until - lane.sent_at))
        elif self._reserve or self._proxies:
            self._spawn(self._prepare(lane, request, complete))
        else:
            self._start(self._clients[request.trusted], lane, request, "", complete)

    async def _prepare(self, lane: Lane, request: Request, complete: Done) -> None:
        try:
            while self._reserve and (wait := await self._reserve(lane.host, lane.gap)) > 0:
                if wait > self.settings.max_wait:
                    self.pacer.close_lane(lane, wait)
                    return complete(_rate_limited(lane.host, wait))
                await self.clock.sleep(wait)
        except Exception as error:  # Whatever the shared store throws, the request must end.
            return complete(
                Reply(failure=failures.our_fault(f"its turn could not be reserved ({type(error).__name__})"))
            )
        proxy = self._proxies.for_url(request.url) if self._proxies else ""
        addresses: list[str] = []
        if proxy:
            if lane.host not in self._lookups:
                self._lookups[lane.host] = asyncio.create_task(proxies.addresses_of(lane.host))
            addresses = await self._lookups[lane.host]
        # Waiting here must not bring this request closer to the next than the interval allows.
        while (wait := lane.left_at + lane.gap - self.clock.monotonic()) > 0:
            await self.clock.sleep(wait)
        lane.left_at = self.clock.monotonic()
        self.pacer.hold(lane, lane.gap)
        if not proxy:
            return self._start(self._clients[request.trusted], lane, request, "", complete)
        for address in addresses:
            if not self._guard.allows(address, request.trusted):
                return complete(Reply(failure=failures.refused_by_guard(request.url, address)))
        private = Destination(addresses, proxy).is_private
        return self._start(
            self._proxy_client, lane, request, proxy, lambda reply: complete(structs.replace(reply, private=private))
        )

    def _start(self, client: Client, lane: Lane, request: Request, proxy: str, complete: Done) -> None:
        if request.method == TURN:
            asyncio.get_running_loop().call_soon(complete, Reply())
            return
        headers = request.headers
        if self.access.applies:
            headers = _with_one_cookie_line((*self.access.headers_for(request), *headers))
        nothing_due_soon = (request.last and not lane.backlog and not lane.requests) or lane.gap > IDLE_SECONDS
        needed = self._workarounds.by_origin
        workaround = needed.get(origin_of(request.url)) if needed else None
        client.start(request, headers, nothing_due_soon, proxy, complete, workaround)

    def _complete(self, lane: Lane, request: Request, done: Done, reply: Reply) -> None:
        self._completed.add(lane)
        # With the date of a capture, it is some site's old error that an archive plays back.
        if reply.status in _MAY_ASK_TO_WAIT and not reply.header("memento-datetime"):
            reply = self._back_off(lane, reply)
        elif lane.slowdown and reply.status:
            lane.slowdown *= 0.9
        if reply.recoverable:
            self._spawn(self._work_around(request, reply, done))
        else:
            done(reply)

    async def _work_around(self, request: Request, reply: Reply, done: Done) -> None:
        try:
            reply = await self._workarounds.overcome(request, reply)
        except Exception as error:  # The request must end, whatever a stranger's certificate does to its parser.
            reply = Reply(failure=failures.crashed(error))
        done(reply)

    def _back_off(self, lane: Lane, reply: Reply) -> Reply:
        """Backs off from the whole host as it asks."""
        wait = requested_wait(reply, self.clock.now())
        if wait:
            self.on_hold(lane.host, wait)
        if wait is not None and wait > self.settings.max_wait:
            self.pacer.close_lane(lane, wait)
            return structs.replace(reply, failure=_rate_limited(lane.host, wait).failure)
        if reply.status == 429:
            lane.slowdown = min(max(lane.gap * 1.5, _SLOWDOWN_FROM), _SLOWEST)
            self.pacer.hold(lane, lane.slowdown)
        if wait:
            self.pacer.hold(lane, wait)
        return reply

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def override_for(hosts: Mapping[str, HostSettings], url: str) -> HostSettings:
    """The entry for `host:port`, else for `host`, else for the nearest `*.domain`. Names are in lower case."""
    if not hosts:
        return _NO_OVERRIDES
    labels = host_of(url).split(".")
    names = [authority_of(url), host_of(url), *("*." + ".".join(labels[n:]) for n in range(1, len(labels)))]
    return next((hosts[name] for name in names if name in hosts), _NO_OVERRIDES)


def _rate_limited(host: str, seconds: float) -> Reply:
    detail = f"{host} asks not to be contacted for {seconds:,.0f} s, which is longer than max_wait."
    return Reply(failure=Finding(Reason.RATE_LIMITED, detail))


def _with_one_cookie_line(headers: tuple[str, ...]) -> tuple[str, ...]:
    cookies = [line[7:].strip() for line in headers if line.lower().startswith("cookie:")]
    if len(cookies) < 2:
        return headers
    return (*(line for line in headers if not line.lower().startswith("cookie:")), "Cookie: " + "; ".join(cookies))


def _descriptor_budget(slots: int) -> tuple[int, int]:
    """How many requests, and how many kept connections, this process's file descriptors can carry."""
    try:
        import resource
    except ImportError:
        return min(slots, 128), 128  # Windows, whose select() takes 512 sockets.
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    spare = 1 << 20 if limit == resource.RLIM_INFINITY else max(8, limit - 64)
    # A request may hold two sockets while IPv4 and IPv6 race, and there are two pools.
    return min(slots, spare // 4), min(2 * slots, spare // 4)
