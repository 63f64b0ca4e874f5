"""Polars. It needs delta-rs for Delta and PyIceberg for Iceberg, so only Delta calls go to a worker process."""

import polars as pl

from engines.engine import Reader, Writer, translate_errors
from engines.worker import Worker
from harness.queries import OPERATORS, Aggregate, RowCount, convert_arrow_rows
from harness.steps import Append


def build_predicate(condition):
    column = pl.col(condition.field.name)
    return column.is_null() if condition.value is None else OPERATORS[condition.operator](column, condition.value)


def query_table(table, query):
    frame = pl.scan_delta(table.location) if table.format == "delta" else pl.scan_iceberg(table.location)
    if isinstance(query, RowCount):
        frame = frame.select(pl.len())
    elif isinstance(query, Aggregate):
        frame = frame.select(getattr(pl.col(field.name), function)().alias(f"{function}_{field.name}")
                             for field in query.fields for function in ("min", "max", "count"))
    else:
        for condition in query.conditions:
            frame = frame.filter(build_predicate(condition))
        frame = frame.select(field.name for field in query.list_result_fields())
    return convert_arrow_rows(frame.collect().to_arrow())


def append_delta_rows(location, rows):
    pl.from_arrow(rows).write_delta(location, mode="append")


class Polars(Reader, Writer):
    name = "polars"

    def __init__(self, directory, pyiceberg):
        self._pyiceberg = pyiceberg
        self._delta_worker = Worker("delta-rs", directory / "worker.log")

    def execute_query(self, handle, query):
        if handle.format == "delta":
            return self._delta_worker.call_function(query_table, handle, query)
        with translate_errors():
            return query_table(handle, query)

    def create_table(self, table_format, directory, definition):
        if table_format == "delta":
            return table_format, str(directory)
        return table_format, self._pyiceberg.create_table(table_format, directory, definition)

    def apply_step(self, handle, step, schema):
        match handle, step:
            case ("delta", location), Append():
                self._delta_worker.call_function(append_delta_rows, location, step.build_arrow_table(schema))
            case ("iceberg", table), Append():
                pl.from_arrow(step.build_arrow_table(schema)).write_iceberg(table, mode="append")
            case _:
                raise NotImplementedError(f"Polars has no call for {step}")

    def close(self):
        self._delta_worker.close()
