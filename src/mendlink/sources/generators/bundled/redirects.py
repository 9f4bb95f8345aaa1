"""Redirects in a generator's config. Next.js, Mintlify and VitePress write paths as Vercel does."""

import json
import re
from collections.abc import Iterable

from mendlink.hosting.configs import rules_in
from mendlink.hosting.redirects import RedirectRule


def redirect_rules(pairs: Iterable[tuple[object, object]], file: str, kind: str = "redirects") -> list[RedirectRule]:
    """From sources and destinations. A parameter's own pattern, as in `:lang(en|fr)`, is taken to match any name."""
    rules = [
        {
            "source": re.sub(r"(:\w+)\((?!\.[*+]\))[^()]*\)", r"\1", source),
            "destination": to if isinstance(to, str) else "",
        }
        for source, to in pairs
        if isinstance(source, str)
    ]
    return [rule._replace(file=file) for rule in rules_in("vercel.json", json.dumps({kind: rules}))]
