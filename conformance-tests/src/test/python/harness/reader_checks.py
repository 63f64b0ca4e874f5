"""Compares a reader's answers on one table with the expected ones."""

import collections
import dataclasses
import functools

from engines.engine import EngineError
from harness.queries import Aggregate, format_rows, list_queries


@dataclasses.dataclass(frozen=True)
class Failure:
    query: object
    is_error: bool  # Otherwise the reader returned wrong rows.
    detail: str

    def __str__(self):
        return f"{'error' if self.is_error else 'WRONG ROWS'} in {self.query}: {self.detail}"


class TableChecker:
    def __init__(self, reader, table, expected_schema, expected_rows):
        self._reader, self._table, self._schema, self._rows = reader, table, expected_schema, expected_rows
        self._load_table = functools.cache(lambda: reader.load_table(table))
        self.check_query = functools.cache(self._check_query)

    def _check_query(self, query):
        """Returns a `Failure`, or None if the answer is right."""
        try:
            actual = collections.Counter(format_rows(query, self._reader.execute_query(self._load_table(), query)))
        except EngineError as error:
            return Failure(query, True, " ".join(str(error).split())[:1000])
        expected = collections.Counter(format_rows(query, query.compute_result(self._rows)))
        if actual == expected:
            return None
        return Failure(query, False, f"missing {list(expected - actual)[:3]}, unexpected {list(actual - expected)[:3]}")

    def list_failures(self):
        """A failed query is repeated column by column, so that a defect in one column hides no other."""
        failures = {}
        for query in list_queries(self._schema, self._rows):
            if isinstance(query, Aggregate) and not self._reader.supports_aggregates:
                continue
            if failure := self.check_query(query):
                column_failures = list(filter(None, map(self.check_query, query.split_by_column())))
                # Wrong rows count even if every single column gives an error or the right answer.
                if not column_failures or (not failure.is_error and all(item.is_error for item in column_failures)):
                    column_failures.append(failure)
                failures |= {item.query: item for item in column_failures}
        return list(failures.values())
