"""After a cutover, each statement leaves the same rows as on a native table."""

import contextlib
import functools

import pytest

from engines.delta_rs import DeltaRs
from engines.engine import EngineError, Table
from engines.pyiceberg import PyIceberg
from engines.trino import Trino
from harness.files import list_changed_files, read_files
from harness.isomer import run_isomer, translate_table
from harness.sources import COLUMNS, ROWS, create_source, list_source_kinds

CASES = [(engine.name, table_format, kind) for engine in (PyIceberg, DeltaRs, Trino)
         for table_format in engine.statements for kind in list_source_kinds(table_format)]


def run_statements(engine, table):
    """Yields each statement's name with the rows after it. Every statement must succeed."""
    handle, statements = engine.open_table(table), engine.statements[table.format]
    assert sorted(engine.read_rows(handle, COLUMNS)) == ROWS
    writes = list(statements.writes.items())
    # The cleanups run while the table still references some of the source's files.
    for name, statement in [*writes[:3], *statements.cleanups.items(), *writes[3:]]:
        engine.execute_statement(handle, statement)
        yield name, sorted(engine.read_rows(handle, COLUMNS))
    for statement in list(statements.drops.values())[:1]:
        engine.execute_statement(handle, statement)


@pytest.fixture(scope="module")
def get_native_results(get_engine, tmp_path_factory):
    @functools.cache
    def run_on_native_table(engine_name, table_format):
        table = create_source(table_format, tmp_path_factory.mktemp("native") / "orders", get_engine)
        return dict(run_statements(get_engine(engine_name), table))

    return run_on_native_table


@pytest.mark.parametrize("engine_name, table_format, source_kind", CASES)
def test_writes_match_native_table(engine_name, table_format, source_kind, get_engine, get_native_results, tmp_path):
    expected_rows = get_native_results(engine_name, table_format)
    source = create_source(source_kind, tmp_path / "orders", get_engine)

    table = translate_table("migrate", source, table_format, "--cutover", "--writers-stopped")

    for name, rows in run_statements(get_engine(engine_name), table):
        assert rows == expected_rows[name], f"rows after {name}"


def test_added_column_does_not_show_dropped_column(get_engine, tmp_path):
    pyiceberg, trino = get_engine(PyIceberg.name), get_engine(Trino.name)
    source = pyiceberg.catalog.load_table(pyiceberg.open_table(create_source("iceberg", tmp_path / "orders", get_engine)))
    source.update_schema().delete_column("item").commit()
    table = translate_table("migrate", Table("iceberg", source.metadata_location), "delta", "--cutover", "--writers-stopped")
    handle = trino.open_table(table)

    trino.execute_statement(handle, "ALTER TABLE {table} ADD COLUMN item varchar")

    assert sorted(trino.read_rows(handle, ["order_id", "item"])) == [(row[0], None) for row in ROWS]


def test_trino_cannot_replace_retired_delta_source(get_engine, tmp_path):
    """A replace would drop the fence, after which a vacuum would delete the new table's files."""
    trino, statements = get_engine(Trino.name), Trino.statements["delta"]
    source = create_source("delta", tmp_path / "orders", get_engine)
    translate_table("migrate", source, "iceberg", "--cutover")
    files_after_cutover = read_files(tmp_path)
    handle = trino.open_table(source)

    for name in ("replace_table", "replace_table_as_select"):
        with pytest.raises(EngineError, match="delta.appendOnly"):
            trino.execute_statement(handle, statements.writes[name])
    with contextlib.suppress(EngineError):
        trino.execute_statement(handle, statements.cleanups["vacuum"])
    assert list_changed_files(tmp_path, files_after_cutover) == []

    run_isomer("migrate", source.location, "--to", "iceberg", "--undo-cutover")
    handle = trino.open_table(source)
    trino.execute_statement(handle, statements.writes["delete_rows"])
    assert sorted(trino.read_rows(handle, COLUMNS)) == [row for row in ROWS if row[0] != 10]
