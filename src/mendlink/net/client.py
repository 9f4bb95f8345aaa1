"""One request at a time over libcurl, guarded at the socket."""

import asyncio
import contextlib
import os
import socket
import sys
import time
from collections.abc import Callable, Sequence

from msgspec import Struct, structs

from mendlink.judge.exchange import HANDSHAKE, Recoverable, Reply, Request
from mendlink.model import Finding
from mendlink.net import failures, trust
from mendlink.net.libcurl import pycurl, set_if_supported
from mendlink.net.multi import IDLE_SECONDS, Ended, Multi
from mendlink.urls import target_of
from mendlink.urls.networks import is_public

ACCEPT = "Accept: text/html,application/xhtml+xml,*/*;q=0.8"
_HURRY_SECONDS = 3.0
_WORTH_DRAINING = 16 << 10  # Reading this much is cheaper than losing the connection.
_STOP = -1
# Elsewhere the system's store is a file, which is in our own bundle.
_SYSTEM_STORE = pycurl.SSLOPT_NATIVE_CA if sys.platform in ("win32", "darwin") else 0
MAX_BUFFERED_BYTES = 32 << 20


class Workaround(Struct, frozen=True):
    """What one host needs. `intermediates` are the certificates that its chain lacks, as PEM."""

    http1: bool = False
    intermediates: bytes = b""


class Client:
    """A pool of connections, every one of which `allows` has passed.

    A kept-alive connection is not judged again, so requests with different rights need different clients, and so do
    those that go through a proxy. `resolve` holds libcurl's
    `host:port:address` entries, which stand in for the resolver.
    """

    def __init__(
        self,
        allows: Callable[[str], bool],
        user_agent: str,
        timeout: float,
        max_connections: int,
        resolve: Sequence[str] = (),
    ) -> None:
        self.allows, self.user_agent, self.timeout, self.resolve = allows, user_agent, timeout, resolve
        self._multi = Multi(max_connections, self._finished)
        self._spare: list[_Transfer] = []
        self._busy: dict[pycurl.Curl, _Transfer] = {}
        self._authorities = ""
        self.buffered = 0
        self._leader: _Transfer | None = None
        self._paused: set[_Transfer] = set()

    def start(
        self,
        request: Request,
        headers: tuple[str, ...],
        close: bool,
        proxy: str,
        done: Callable[[Reply], None],
        workaround: Workaround | None = None,
    ) -> None:
        try:
            if request.method == HANDSHAKE:
                transfer: _Transfer = _Handshake(self)
            elif workaround:
                transfer = _AdaptedTransfer(self, workaround)
            else:
                transfer = self._spare.pop() if self._spare else _Transfer(self)
            transfer.prepare(request, headers, close, proxy, done)
            self._multi.add(transfer.curl)
        except (pycurl.error, ValueError, OSError):
            failure = failures.our_fault("libcurl has run out of resources, or refuses a header or the proxy's address")
            asyncio.get_running_loop().call_soon(done, Reply(failure=failure))
            return
        self._busy[transfer.curl] = transfer

    @property
    def is_idle(self) -> bool:
        return not self._busy

    def authorities(self) -> str:
        """The file of trusted certificates. It is made when the first secure request needs it."""
        if self._authorities and self._multi.is_about_to_run:
            return self._authorities  # One look at the disk is enough for requests that start together.
        if not os.path.exists(self._authorities):
            self._authorities = trust.bundle_path()
        return self._authorities

    def close(self) -> None:
        self._multi.close()
        for transfer in [*self._spare, *self._busy.values()]:
            transfer.curl.close()
        self._spare.clear()
        self._busy.clear()

    def has_room_for(self, transfer: "_Transfer") -> bool:
        """While many large pages come at once, one is read to its end and the others wait."""
        if self.buffered > MAX_BUFFERED_BYTES:
            self._leader = self._leader or transfer
            if self._leader is not transfer:
                self._paused.add(transfer)
                return False
        return True

    def _make_room(self, finished: "_Transfer") -> None:
        self._paused.discard(finished)
        if self._leader is finished:
            self._leader = None
            paused, self._paused = self._paused, set()
            for transfer in paused:
                with contextlib.suppress(
                    pycurl.error
                ):  # It has reached its limit at once, and will be reported as ended.
                    transfer.curl.pause(pycurl.PAUSE_CONT)

    def _finished(self, ended: list[Ended]) -> None:
        for reply, done in [self._conclude(*transfer) for transfer in ended]:
            done(reply)

    def _conclude(self, curl: pycurl.Curl, code: int, message: str) -> tuple[Reply, Callable[[Reply], None]]:
        transfer = self._busy.pop(curl)
        reply, done = transfer.conclude(code, message)
        if type(transfer) is _Transfer:
            self._spare.append(transfer)
        else:
            curl.close()  # It verifies differently or not at all, so it must never carry another request.
        if self._leader:
            self._make_room(transfer)
        return reply, done


class _LentSocket(socket.socket):
    """pycurl takes a duplicate and drops this one, for which Python would spend time on a warning."""

    __slots__ = ()

    def __del__(self) -> None:
        self.close()


class _Transfer:
    """An easy handle that is used again and again; options are set only when they change."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._lines: list[bytes] = []
        self._chunks: list[bytes] = []
        self._options: tuple[object, ...] = ()
        self._request = Request("")
        self._done: Callable[[Reply], None] | None = None
        self._proxy = self._authorities = ""
        self._size = self._limit = 0
        self._deadline: float | None = None
        self._refusal: Finding | None = None
        self._connected = False
        self.curl = curl = pycurl.Curl()
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.USERAGENT, client.user_agent.encode())
        curl.setopt(pycurl.ACCEPT_ENCODING, "")
        curl.setopt(pycurl.NOPROXY, "")
        set_if_supported(curl, "HTTP200ALIASES", ["ICY 200 OK"])
        set_if_supported(curl, "MAXAGE_CONN", IDLE_SECONDS)
        curl.setopt(pycurl.WRITEFUNCTION, self._on_body)
        curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        # The default offers a post-quantum key share, which costs a third of a handshake and protects no secret here.
        set_if_supported(curl, "SSL_EC_CURVES", "X25519:P-256:P-384:P-521")
        set_if_supported(curl, "SSL_OPTIONS", _SYSTEM_STORE)
        # With a folder of certificates set as well, libcurl would read the file again for every connection.
        set_if_supported(curl, "CAPATH", None)
        if client.resolve:
            curl.setopt(pycurl.RESOLVE, list(client.resolve))

    def prepare(
        self, request: Request, headers: tuple[str, ...], close: bool, proxy: str, done: Callable[[Reply], None]
    ) -> None:
        self._request, self._done = request, done
        options = (request.method, request.body, request.timeout, headers, close, proxy)
        if options != self._options:
            self._proxy = proxy
            self._set_options(request, headers, close)
            self._options = options
        url = request.url
        self.curl.setopt(pycurl.URL, url)
        if "s" in (url[4], proxy[4:5]) and (authorities := self._client.authorities()) != self._authorities:
            self._authorities = authorities
            set_if_supported(self.curl, "CAINFO", os.fsencode(authorities))
        # libcurl would respell the path; a plain-HTTP proxy needs the whole URL, which libcurl then writes.
        if not proxy:
            self.curl.setopt(pycurl.REQUEST_TARGET, target_of(url))

    def _set_options(self, request: Request, headers: tuple[str, ...], close: bool) -> None:
        curl = self.curl
        curl.setopt(pycurl.HTTPGET, True)
        if request.method == "HEAD":
            curl.setopt(pycurl.NOBODY, True)
        elif request.method == "POST":
            curl.setopt(pycurl.POSTFIELDS, request.body or b"")
        curl.setopt(pycurl.HEADERFUNCTION, self._lines.append if request.method == "HEAD" else self._on_header)
        accept = () if any(header.lower().startswith("accept:") for header in headers) else (ACCEPT,)
        curl.setopt(
            pycurl.HTTPHEADER, [header.encode(errors="surrogateescape") for header in (*accept, "Expect:", *headers)]
        )
        curl.setopt(pycurl.TIMEOUT_MS, max(1, round((request.timeout or self._client.timeout) * 1000)))
        curl.setopt(pycurl.FORBID_REUSE, close)
        curl.setopt(pycurl.PROXY, self._proxy)

    def conclude(self, code: int, message: str) -> tuple[Reply, Callable[[Reply], None]]:
        curl, request, done = self.curl, self._request, self._done
        assert done is not None
        status = curl.getinfo(pycurl.RESPONSE_CODE)
        latency = round(curl.getinfo(pycurl.TOTAL_TIME) * 1000)
        # Many errors, our own early stop among them, come after a status that is good enough to judge by.
        if status >= 200:
            address = curl.getinfo(pycurl.PRIMARY_IP)
            private = bool(address) and not is_public(address)
            reply = Reply(status, self._head(), b"".join(self._chunks), code != 0, latency, private)
        else:
            timeout = request.timeout or self._client.timeout
            refusal = None if self._connected else self._refusal
            failure = refusal or failures.translate(curl, code, message, request.url, timeout, bool(self._proxy))
            reply = Reply(latency_ms=latency, failure=failure)
        if (
            code
            and (recoverable := failures.recoverable_of(curl, code, message, reply.failure))
            and self._is_new(recoverable)
        ):
            reply = structs.replace(reply, recoverable=recoverable)
        self._lines.clear()
        self._chunks.clear()
        self._client.buffered -= self._size
        self._size, self._connected = 0, False
        self._done = self._refusal = self._deadline = None
        return reply, done

    def _is_new(self, recoverable: Recoverable) -> bool:
        """Whether nothing has been tried against it yet."""
        return True

    def _head(self) -> str:
        """The last block of headers: a proxy's and any 1xx come before it."""
        head = b"".join(self._lines).decode("latin-1")
        return head[head.rfind("\nHTTP/") + 1 :]

    def _open_socket(self, _purpose: int, where: tuple[int, int, int, tuple[str, int]]) -> socket.socket | int:
        family, kind, protocol, (address, *_) = where
        if not self._client.allows(address):
            self._refusal = failures.refused_by_guard(self._request.url, address)
            return int(pycurl.SOCKET_BAD)
        try:
            opened = _LentSocket(family, kind, protocol)
            # pycurl duplicates the socket, and would report a failure to do so as a refused connection.
            socket.close(socket.dup(opened.fileno()))
        except OSError as error:
            self._refusal = self._refusal or failures.our_fault(str(error.strerror).lower())
            return int(pycurl.SOCKET_BAD)
        self._connected = True
        return opened

    def _on_header(self, line: bytes) -> int | None:
        self._lines.append(line)
        if not line.isspace():
            return None
        request, reply = self._request, Reply(head=self._head())
        if reply.head.partition(" ")[2].startswith("1"):
            return None
        wanted = reply.is_html or reply.media_type.startswith(request.other_types)
        self._limit = request.limit if wanted else _WORTH_DRAINING
        self._deadline = time.monotonic() + _HURRY_SECONDS if request.hurry or not wanted else None
        length = reply.length
        return None if wanted or (length is not None and length <= _WORTH_DRAINING) else _STOP

    def _on_body(self, chunk: bytes) -> int | None:
        if self._size > _WORTH_DRAINING * 8 and not self._client.has_room_for(self):
            return int(pycurl.WRITEFUNC_PAUSE)
        self._chunks.append(chunk[: max(0, self._limit - self._size)])
        self._size += len(chunk)
        self._client.buffered += len(chunk)
        overdue = self._deadline is not None and time.monotonic() > self._deadline
        return _STOP if self._size > self._limit or overdue else None


class _AdaptedTransfer(_Transfer):
    """One request to a host that needs a workaround."""

    def __init__(self, client: Client, workaround: Workaround) -> None:
        super().__init__(client)
        self._workaround = workaround
        if workaround.http1:
            self.curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        if workaround.intermediates:
            # Without this option libcurl would take every certificate of the bundle for a trust anchor.
            self.curl.setopt(pycurl.SSL_OPTIONS, _SYSTEM_STORE | pycurl.SSLOPT_NO_PARTIALCHAIN)
            with open(client.authorities(), "rb") as roots:
                self.curl.setopt(pycurl.CAINFO_BLOB, roots.read() + b"\n" + workaround.intermediates)

    def _is_new(self, recoverable: Recoverable) -> bool:
        return not (self._workaround.http1 if recoverable is Recoverable.HTTP2 else self._workaround.intermediates)


class _Handshake(_Transfer):
    """libcurl tells of certificates only once it has accepted them, so this accepts any, and then sends nothing."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self.curl.setopt(pycurl.CONNECT_ONLY, True)
        self.curl.setopt(pycurl.SSL_VERIFYPEER, False)
        self.curl.setopt(pycurl.SSL_VERIFYHOST, False)
        self.curl.setopt(pycurl.SSL_SESSIONID_CACHE, False)
        set_if_supported(self.curl, "OPT_CERTINFO", True)

    def conclude(self, code: int, message: str) -> tuple[Reply, Callable[[Reply], None]]:
        chain = [dict(fields) for fields in self.curl.getinfo_raw(pycurl.INFO_CERTINFO)]
        _, done = super().conclude(code, message)
        # Unrelated hosts that sign their own certificates often use one name, such as "localhost".
        is_issued = chain and chain[0].get(b"Issuer") != chain[0].get(b"Subject")
        issuer = chain[-1].get(b"Issuer", b"")[:200].decode(errors="replace") if is_issued else ""
        shown = b"".join(certificate.get(b"Cert", b"") for certificate in chain)
        return Reply(body=shown, issuer="".join(filter(str.isprintable, issuer))), done
