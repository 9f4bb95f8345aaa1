"""For `proxy.py floor`: aiohttp's server and libcurl with nothing around them. It streams, checks and heals nothing."""

import asyncio
import sys

import uvloop
from aiohttp import web

from mendlink.net.libcurl import pycurl
from mendlink.net.multi import Multi


async def main(port: str, upstream: str) -> None:
    loop, spare, waiting = asyncio.get_running_loop(), [], {}
    multi = Multi(100, lambda ended: [waiting.pop(curl).set_result(None) for curl, _, _ in ended])

    async def forward(request: web.BaseRequest) -> web.Response:
        curl, lines, chunks = spare.pop() if spare else pycurl.Curl(), [], []
        curl.setopt(pycurl.URL, upstream + request.raw_path)
        curl.setopt(pycurl.HTTPHEADER, [b": ".join(pair) for pair in request.raw_headers])
        curl.setopt(pycurl.HEADERFUNCTION, lines.append)
        curl.setopt(pycurl.WRITEFUNCTION, chunks.append)
        curl.setopt(pycurl.BUFFERSIZE, 64 << 10)
        done = waiting[curl] = loop.create_future()
        multi.add(curl)
        await done
        spare.append(curl)
        headers = [line.decode().strip().split(": ", 1) for line in lines[1:-1]]
        return web.Response(headers=headers, body=b"".join(chunks))

    await loop.create_server(web.Server(forward, access_log=None), "127.0.0.1", int(port))
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
