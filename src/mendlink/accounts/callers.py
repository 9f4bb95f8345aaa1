"""The authenticated caller, and the secrets that identify one."""

import hashlib
import secrets

import sqlalchemy as sa
from msgspec import Struct

from mendlink.model import MendlinkError
from mendlink.store.accounts.audit import add_entry
from mendlink.store.accounts.records import User
from mendlink.store.records import Organisation, Role, Site
from mendlink.watch.service import Service

MAX_NAME = 200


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

    def require(self, role: Role, to: str = "do this") -> None:
        if not self.role.covers(role):
            raise Forbidden(f"it takes the role {role} to {to}, and yours is {self.role}")

    def audit(self, action: str, detail: str, site: Site | None = None) -> None:
        """For a change that has made its own transaction."""
        with self.service.writing() as db:
            self.audit_in(db, action, detail, site)

    def audit_in(self, db: sa.Connection, action: str, detail: str, site: Site | None = None) -> None:
        now = self.service.clock.now()
        add_entry(db, self.organisation, now, self.name, site.name if site else None, action, detail)


def operator(service: Service, organisation: Organisation) -> Caller:
    return Caller(service, organisation, "(command line)", Role.ADMIN)


def new_secret(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(secret: str) -> bytes:
    """A fast hash will do for 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()
