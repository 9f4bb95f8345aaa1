"""Where a checkout is hosted, and which of the branches there its work tree stands for."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from mendlink.model import MendlinkError
from mendlink.vcs.git import git

_WEB = re.compile(r"https?://(?:[^/]*@)?(?P<host>[^/]+)/(?P<path>.+)")
# The port of SSH says nothing about that of the web pages.
_SSH = re.compile(r"(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?:ssh\.)?(?P<host>[^/:]+)(?::\d*)?/(?P<path>.+)")
_SCP = re.compile(r"(?:[^/@]*@)?(?P<host>[^/:]{2,}):(?!//)(?P<path>.+)")


class Remote(NamedTuple):
    name: str
    host: str  # In lower case, as is the path.
    path: str  # Such as `owner/project`.


def remote_of(top: str) -> Remote | None:
    """`origin`, or else the only remote. None if there is none on a host, or git cannot be asked."""
    lines = _ask(top, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    addresses = {key[len("remote.") : -len(".url")]: url for key, _, url in (line.partition(" ") for line in lines)}
    name = next(iter(addresses)) if len(addresses) == 1 else "origin"
    url = addresses.get(name, "").lower()
    found = _WEB.fullmatch(url) or _SSH.fullmatch(url) or _SCP.fullmatch(url)
    return Remote(name, found["host"], found["path"].strip("/").removesuffix(".git")) if found else None


def own_branches(top: str, remote: Remote) -> list[str]:
    """The default branch and the current one. A sparse checkout lacks files, so it stands for neither."""
    if _ask(top, "config", "--bool", "core.sparseCheckout") == "true":
        return []
    current = _ask(top, "symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    return [name for name in dict.fromkeys([_default_branch(top, remote), current]) if name]


def _default_branch(top: str, remote: Remote) -> str:
    fetched = f"refs/remotes/{remote.name}/"
    if name := _ask(top, "symbolic-ref", "--quiet", fetched + "HEAD").removeprefix(fetched) or _told_by_ci(remote):
        return name
    usual = [start + name for start in ("refs/heads/", fetched) for name in ("main", "master")]
    names = {ref.rpartition("/")[2] for ref in _ask(top, "show-ref", *usual).split() if ref in usual}
    return names.pop() if len(names) == 1 else ""


def _told_by_ci(remote: Remote) -> str:
    """The checkout of a pull request has no branches at all."""
    if os.environ.get("CI_PROJECT_PATH", "").lower() == remote.path:
        return os.environ.get("CI_DEFAULT_BRANCH", "")
    if os.environ.get("GITHUB_REPOSITORY", "").lower() == remote.path:
        with suppress(OSError, ValueError, LookupError, TypeError), open(os.environ["GITHUB_EVENT_PATH"], "rb") as file:
            return str(json.load(file)["repository"]["default_branch"])
    return ""


def _ask(top: str, *arguments: str) -> str:
    """Nothing here is needed for a check, so it goes on without git."""
    try:
        return git(*arguments, folder=top)
    except MendlinkError:
        return ""
