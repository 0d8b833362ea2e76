"""Alembic's entry point. `quotum.schema.migrate` hands it an open transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table_schema="quotum")
context.run_migrations()
