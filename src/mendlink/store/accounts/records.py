"""Users, tokens and the audit log, as plain data. A class's fields are its table's columns, in order."""

from msgspec import Struct

from mendlink.store.records import Role


class User(Struct, frozen=True):
    """Without a `password_hash`, they have not taken up their invitation yet."""

    id: int
    organisation_id: int
    name: str
    role: Role
    password_hash: str | None
    created_at: float


class Invitation(Struct, frozen=True):
    """A one-time link that sets a user's password. Without a user, it makes the organisation's first admin."""

    key: bytes
    organisation_id: int
    account_id: int | None
    expires_at: float


class Token(Struct, frozen=True):
    key: bytes
    organisation_id: int
    name: str
    role: Role
    author: str
    created_at: float
    used_at: float | None

    @property
    def id(self) -> str:
        """Names it in public."""
        return self.key[:6].hex()


class AuditEntry(Struct, frozen=True):
    """`action` is for programs, such as `site.outbound`; `detail` is for people."""

    id: int
    organisation_id: int
    at: float
    actor: str
    site: str | None
    action: str
    detail: str
