"""The authenticated caller, and the secrets that identify one."""

import hashlib
import secrets
from collections.abc import Sequence

import sqlalchemy as sa
from msgspec import Struct

from mendlink.model import MendlinkError
from mendlink.report.text import counted
from mendlink.store.accounts.audit import add_entry
from mendlink.store.accounts.records import Token, User
from mendlink.store.records import Organisation, Role, Site
from mendlink.watch.service import Service

MAX_NAME = 200
OPERATOR = "(command line)"  # No user can have this name.


class Forbidden(MendlinkError):
    """The caller is known, and may not do this."""


class RateLimited(MendlinkError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Caller(Struct, frozen=True):
    """A user, a token, or the operator at the command line. `name` is what the audit log calls them."""

    service: Service
    organisation: Organisation
    name: str
    role: Role
    user: User | None = None
    token: Token | None = None

    @property
    def owner(self) -> str:
        """The user who answers for what the caller makes."""
        return self.token.owner if self.token else self.name

    def require(self, role: Role, to: str = "do this") -> None:
        if not self.role.covers(role):
            raise Forbidden(f"it takes the role {role} to {to}, and yours is {self.role}")

    def audit(self, action: str, detail: str, site: Site | None = None) -> None:
        """For a change that has made its own transaction."""
        with self.service.writing() as db:
            self.audit_in(db, action, detail, site)

    def audit_each(
        self, action: str, verb: str, noun: str, items: Sequence[str], site: Site | None = None
    ) -> int | None:
        """For one change to any number of things, all of which are kept: `Ignored 241 links.`

        If there are several, gives the id of the entry that lists them.
        """
        if len(items) == 1:
            self.audit(action, f"{verb} the {noun} {items[0]}", site)
        elif items:
            with self.service.writing() as db:
                return self.audit_in(db, action, f"{verb} {counted(len(items), noun)}.", site, items)
        return None

    def audit_in(
        self, db: sa.Connection, action: str, detail: str, site: Site | None = None, items: Sequence[str] = ()
    ) -> int:
        now = self.service.clock.now()
        return add_entry(db, self.organisation, now, self.name, site.name if site else None, action, detail, items)


def operator(service: Service, organisation: Organisation) -> Caller:
    return Caller(service, organisation, OPERATOR, Role.ADMIN)


def new_secret(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(secret: str) -> bytes:
    """A fast hash will do for 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()
