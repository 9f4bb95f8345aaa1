from tests.support.dashboard import dashboard  # noqa: F401
