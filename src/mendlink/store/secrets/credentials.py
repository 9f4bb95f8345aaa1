"""Taking a site's credentials out of it before it is stored, and putting them back when it is read.

Each is encrypted by itself, under a name: a setting's, or `login URL`, `base_url URL` or `hosts HOST`.
"""

from typing import Any

import msgspec
from msgspec.structs import replace

from mendlink import urls
from mendlink.settings.service import SECRET_SETTINGS, SiteSettings
from mendlink.store.records import Site
from mendlink.store.secrets.keys import KeyFile


def stored_columns(site: Site, key_file: KeyFile) -> dict[str, Any]:
    """The columns that have to do with credentials. One that is unreadable stays until it is replaced or has no use."""
    settings, blank = site.settings, SiteSettings()
    secrets = {key: getattr(settings, key) for key in SECRET_SETTINGS if getattr(settings, key)}
    secrets |= {f"login {source}": login for source, login in site.logins.items()}
    secrets |= {f"hosts {name}": host.headers for name, host in settings.hosts.items() if any(host.headers.values())}
    base_url = settings.base_url and urls.without_credentials(settings.base_url)
    if base_url != settings.base_url:
        secrets[f"base_url {base_url}"] = settings.base_url
    # The headers' names stay, so that a host counts as one with credentials even when they cannot be read.
    hosts = {name: replace(host, headers=dict.fromkeys(host.headers, "")) for name, host in settings.hosts.items()}
    in_use = {*SECRET_SETTINGS, f"base_url {base_url}", *(f"login {source}" for source in site.sources)}
    in_use |= {f"hosts {name}" for name, host in hosts.items() if host.headers}
    stored = {name: text for name, text in site.unreadable.items() if name in in_use}
    stored |= {name: key_file.encrypt(msgspec.json.encode(value).decode()) for name, value in secrets.items()}
    bare = replace(settings, base_url=base_url, hosts=hosts, **{key: getattr(blank, key) for key in SECRET_SETTINGS})
    return {"settings": bare, "logins": {}, "secrets": stored}


def with_credentials(stored: Site, key_file: KeyFile) -> Site:
    """`stored` is the row as it is, where `unreadable` has them all."""
    logins, hosts, unreadable = dict(stored.logins), dict(stored.settings.hosts), {}
    settings: dict[str, Any] = {}
    for name, encrypted in stored.unreadable.items():
        text = key_file.decrypt(encrypted)
        if text is None:
            unreadable[name] = encrypted
            continue
        (kind, _, subject), value = name.partition(" "), msgspec.json.decode(text)
        if kind == "login":
            logins[subject] = value
        elif kind == "hosts":
            hosts[subject] = replace(hosts[subject], headers=value)
        else:
            settings[kind] = tuple(value) if isinstance(value, list) else value
    return replace(
        stored, logins=logins, settings=replace(stored.settings, hosts=hosts, **settings), unreadable=unreadable
    )
