"""A database as an earlier schema had it, for tests of the migrations that follow."""

import sqlalchemy as sa
from alembic import command
from alembic.config import Config


def downgrade(db, revision):
    """Drops the indexes, columns and tables that came after the revision."""
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as empty:
        config = Config(attributes={"connection": empty})
        config.set_main_option("script_location", "mendlink.store:migrations")
        command.upgrade(config, revision)
        then = _schema(empty)
    for table, (columns, indexes) in reversed(_schema(db).items()):
        if table not in then:
            db.exec_driver_sql(f'DROP TABLE "{table}"')
            continue
        for index in indexes - then[table][1]:
            db.exec_driver_sql(f'DROP INDEX "{index}"')
        for column in columns - then[table][0]:
            db.exec_driver_sql(f'ALTER TABLE "{table}" DROP COLUMN "{column}"')
    db.exec_driver_sql(f"UPDATE alembic_version SET version_num = '{revision}'")


def _schema(db):
    """Each table's columns and indexes; a table comes after those that it refers to."""
    schema = sa.MetaData()
    schema.reflect(db)
    return {
        table.name: (set(table.c.keys()), {index.name for index in table.indexes}) for table in schema.sorted_tables
    }
