"""Databases on the PostgreSQL server that `.ci/sql-tests` starts, which the PG variables describe."""

import contextlib
import os
import uuid

import psycopg2
import pytest


class PostgresqlDatabase:
    def __init__(self):
        self.name = f"test_{uuid.uuid4().hex}"
        self.jdbc_url = "jdbc:postgresql://{PGHOST}:{PGPORT}/{name}?user={PGUSER}".format(name=self.name, **os.environ)
        with contextlib.closing(psycopg2.connect(dbname="postgres")) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {self.name}")


@pytest.fixture
def create_postgresql_database():
    return PostgresqlDatabase
