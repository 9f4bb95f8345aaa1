"""The browser's preferences, for what no switch can set."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from mendlink.net import trust

_NO_PRELOADING = 2


def new_profile() -> TemporaryDirectory[str]:
    preferences = {
        # A page's speculation rules would have its links requested, also those that act, without being paused.
        "net": {"network_prediction_options": _NO_PRELOADING},
        "certificates": {
            "ca_certificates": [b"".join(pem.split(b"-----")[2].split()).decode() for pem in trust.authorities()]
        },
    }
    profile = TemporaryDirectory(prefix="mendlink-browser-", ignore_cleanup_errors=True)
    Path(profile.name, "Default").mkdir()
    Path(profile.name, "Default", "Preferences").write_text(json.dumps(preferences))
    return profile
