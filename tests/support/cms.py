"""A CMS through its interface, without a run or a service."""

import asyncio

from mendlink.sources.cms.systems import connect
from tests.support.checking import gateway_for


def with_cms(blog, work, user="owner", **settings):
    """What `await work(cms)` gives. With no `user`, the site is read as a visitor."""

    async def run():
        async with gateway_for(**({"wordpress_auth": blog.auth(user)} if user else {}) | settings) as gateway:
            return await work(await connect(blog.source, gateway))

    return asyncio.run(run())


async def collected(stream):
    return [item async for item in stream]


def entries_of(blog, user="owner", **settings):
    return with_cms(blog, lambda cms: collected(cms.entries()), user, **settings)


def saved(blog, id, change, user="owner", meanwhile=lambda: None):
    """The result of reading an entry, and saving `change(content)`."""

    async def work(cms):
        (entry,) = await collected(cms.read([id]))
        meanwhile()
        return await cms.save(entry, change(entry.content))

    return with_cms(blog, work, user)
