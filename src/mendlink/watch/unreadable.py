"""Saying which secrets cannot be decrypted here, and what to do about it."""

import logging

from mendlink.store.queries.outbox import list_channels
from mendlink.store.queries.sites import all_site_ids, site_by_id
from mendlink.watch.logs import log
from mendlink.watch.service import Service


def log_unreadable_secrets(service: Service) -> None:
    """A second machine that was not given the key shows itself here."""
    with service.reading() as db:
        for site in filter(None, (site_by_id(db, id) for id in all_site_ids(db))):
            channels = [f"channel {each.name}" for each in list_channels(db, site) if each.is_unreadable]
            if names := [*site.unreadable, *channels]:
                log(
                    "secrets.unreadable",
                    level=logging.WARNING,
                    site=site.name,
                    secrets=names,
                    key_file=service.key_file.path,
                )
