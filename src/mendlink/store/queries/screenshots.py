"""What a browser saw at failing links: one JPEG a link, for as long as it fails."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from mendlink.store.database import batches
from mendlink.store.records import SiteLink
from mendlink.store.tables.service import screenshot

MAX_SCREENSHOTS = 10_000


def save_screenshots(db: sa.Connection, images: Mapping[int, bytes], now: float) -> None:
    """`images` are by the id of a link."""
    delete_screenshots(db, images)
    if images:
        db.execute(sa.insert(screenshot), [{"link_id": id, "taken_at": now, "image": images[id]} for id in images])


def delete_screenshots(db: sa.Connection, link_ids: Collection[int]) -> None:
    for batch in batches(list(link_ids)):
        db.execute(sa.delete(screenshot).where(screenshot.c.link_id.in_(batch)))


def trim_screenshots(db: sa.Connection) -> None:
    oldest = sa.select(screenshot.c.link_id).order_by(screenshot.c.taken_at.desc()).offset(MAX_SCREENSHOTS)
    db.execute(sa.delete(screenshot).where(screenshot.c.link_id.in_(oldest)))


def screenshot_time(db: sa.Connection, link: SiteLink) -> float | None:
    taken_at: float | None = db.scalar(sa.select(screenshot.c.taken_at).where(screenshot.c.link_id == link.id))
    return taken_at


def screenshot_of(db: sa.Connection, link: SiteLink) -> bytes | None:
    image: bytes | None = db.scalar(sa.select(screenshot.c.image).where(screenshot.c.link_id == link.id))
    return image
