"""What archives have answered, so that nothing is asked twice and an interrupted run resumes."""

import sqlalchemy as sa

from mendlink.store.database import upsert, writing
from mendlink.store.tables.cache import archive_answer, key_of


class ArchiveAnswers:
    """Over a migrated SQLite or PostgreSQL database. The methods block; times are Unix times."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def recall(self, question: str, since: float) -> str | None:
        """The answer, unless it is older than `since`."""
        query = sa.select(archive_answer.c.answer).where(
            archive_answer.c.key == key_of(question), archive_answer.c.answered_at >= since
        )
        with self._engine.connect() as connection:
            answer: str | None = connection.scalar(query)
        return answer

    def record(self, question: str, answer: str, now: float) -> None:
        with writing(self._engine) as connection:
            upsert(connection, archive_answer, [{"key": key_of(question), "answered_at": now, "answer": answer}])

    def forget(self, before: float) -> None:
        with writing(self._engine) as connection:
            connection.execute(sa.delete(archive_answer).where(archive_answer.c.answered_at < before))
