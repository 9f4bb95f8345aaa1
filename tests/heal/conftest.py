from tests.support.databases import database_url, postgres_url  # noqa: F401
from tests.support.healing import site  # noqa: F401
