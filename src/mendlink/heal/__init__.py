"""Healing a live site: what its visitors are served in place of dead links and missing pages."""

import logging

logger = logging.getLogger("mendlink.heal")
