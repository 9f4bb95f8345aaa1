"""The least that asking for a list of URLs can take on libcurl: a verified HEAD each, and no guard, judge or report.

`check.py` times it. Two processes share the hosts, and each host has one handle, which asks for its URLs in turn.
"""

import os
import select
import sys
from collections import defaultdict

import pycurl


def ask(queues: list[list[str]]) -> None:
    poller, multi = select.poll(), pycurl.CurlMulti()
    events = {pycurl.POLL_IN: select.POLLIN, pycurl.POLL_OUT: select.POLLOUT}

    def on_socket(what: int, descriptor: int, *_: object) -> None:
        if what == pycurl.POLL_REMOVE:
            poller.unregister(descriptor)
        else:
            poller.register(descriptor, events.get(what, select.POLLIN | select.POLLOUT))

    multi.setopt(pycurl.M_SOCKETFUNCTION, on_socket)
    waiting = {pycurl.Curl(): queue for queue in queues}
    for curl in waiting:
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.NOBODY, True)
        curl.setopt(pycurl.CAINFO, os.environ["SSL_CERT_FILE"])
        curl.unsetopt(pycurl.CAPATH)
        curl.setopt(pycurl.SSL_EC_CURVES, "X25519:P-256:P-384:P-521")
    idle = list(waiting)
    while waiting:
        for curl in idle:
            if waiting[curl]:
                curl.setopt(pycurl.URL, waiting[curl].pop())
                multi.add_handle(curl)
            else:
                del waiting[curl]
        multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)
        for descriptor, _ in poller.poll(0 if idle else 100):
            multi.socket_action(descriptor, 0)
        _, idle, failed = multi.info_read()
        if failed or any(curl.getinfo(pycurl.RESPONSE_CODE) != 200 for curl in idle):
            raise SystemExit("a request failed")
        for curl in idle:
            multi.remove_handle(curl)


if __name__ == "__main__":
    by_host = defaultdict(list)
    with open(sys.argv[1]) as file:
        for url in file.read().split():
            by_host[url.split("/", 3)[2]].append(url)
    child = os.fork()
    ask(list(by_host.values())[bool(child) :: 2])
    sys.exit(bool(child and os.waitpid(child, 0)[1]))
