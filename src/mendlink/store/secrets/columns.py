"""A column whose values are stored encrypted."""

import sqlalchemy as sa

from mendlink.store.records import Unreadable
from mendlink.store.secrets.keys import PREFIX, key_file_of


class Encrypted(sa.TypeDecorator[str]):
    """What cannot be decrypted is read as `Unreadable`, and written back as it was. Clear text is read as it is.

    With `only_urls`, other values are no secrets.
    """

    impl = sa.Text
    cache_ok = True

    def __init__(self, only_urls: bool = False) -> None:
        super().__init__()
        self.only_urls = only_urls

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if not value or isinstance(value, Unreadable) or (self.only_urls and "://" not in value):
            return value and str(value)
        return key_file_of(dialect).encrypt(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if value is None or not value.startswith(PREFIX):
            return value
        return key_file_of(dialect).decrypt(value) or Unreadable(value)
