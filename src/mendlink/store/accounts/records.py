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
    """A one-time link that sets a user's password. Without a user, it makes the organisation's first admin.

    `author` and `owner` are as a token's. A used one is kept for some minutes, in case its form is sent twice.
    """

    key: bytes
    organisation_id: int
    account_id: int | None
    expires_at: float
    author: str | None
    owner: str | None
    used_at: float | None = None

    @property
    def id(self) -> str:
        """Names it in public."""
        return self.key[:6].hex()


class Token(Struct, frozen=True):
    """`author` made it. `owner` is the user behind that: the author, or the owner of the token that is the author."""

    key: bytes
    organisation_id: int
    name: str
    role: Role
    author: str
    created_at: float
    used_at: float | None
    owner: str

    @property
    def id(self) -> str:
        """Names it in public."""
        return self.key[:6].hex()

    @property
    def actor(self) -> str:
        """What the audit log calls it; its name alone may be another's too."""
        return f"token {self.name} ({self.id})"


class AuditEntry(Struct, frozen=True):
    """`action` is for programs, such as `site.outbound`; `detail` is for people. A bulk action has items."""

    id: int
    organisation_id: int
    at: float
    actor: str
    site: str | None
    action: str
    detail: str
    item_count: int
