"""Engine-independent queries, and their expected results as computed from a scenario's rows."""

import dataclasses
import datetime
import decimal
import math
import operator
import struct

import pyarrow as pa

# Every table has this unique, non-null column.
ID_FIELD = pa.field("id", pa.int64())
OPERATORS = {"=": operator.eq, ">": operator.gt, "<": operator.lt}
MAX_ROWS_TO_LOOK_UP = 8


@dataclasses.dataclass(frozen=True)
class Condition:
    field: pa.Field
    operator: str
    value: object  # None stands for IS NULL.

    def matches_row(self, row):
        value = row[self.field.name]
        if self.value is None or value is None:
            return value is self.value
        return OPERATORS[self.operator](value, self.value)

    def __str__(self):
        return f"{self.field.name} " + ("IS NULL" if self.value is None else f"{self.operator} {self.value!r:.60}")


@dataclasses.dataclass(frozen=True)
class Scan:
    """Selects `id` and `fields` from the rows that match all `conditions`."""

    fields: tuple[pa.Field, ...] = ()
    conditions: tuple[Condition, ...] = ()

    def list_result_fields(self):
        return [ID_FIELD, *self.fields]

    def list_tested_fields(self):
        return [*self.fields, *(condition.field for condition in self.conditions)]

    def compute_result(self, rows):
        return [[row[field.name] for field in self.list_result_fields()]
                for row in rows if all(condition.matches_row(row) for condition in self.conditions)]

    def split_by_column(self):
        return [*(Scan(fields=(field,)) for field in self.fields),
                *(Scan(conditions=(condition,)) for condition in self.conditions)]

    def __str__(self):
        if self.conditions:
            return f"filter {' AND '.join(map(str, self.conditions))}"
        return f"scan {', '.join(field.name for field in self.fields)}"


@dataclasses.dataclass(frozen=True)
class Aggregate:
    """Selects min, max and count of each of `fields`."""

    fields: tuple[pa.Field, ...]

    def list_result_fields(self):
        return [result for field in self.fields for result in (field, field, ID_FIELD)]

    def list_tested_fields(self):
        return list(self.fields)

    def compute_result(self, rows):
        columns = [list_values(rows, field) for field in self.fields]
        return [[result for values in columns
                 for result in (min(values, default=None), max(values, default=None), len(values))]]

    def split_by_column(self):
        return [Aggregate((field,)) for field in self.fields]

    def __str__(self):
        return f"aggregate {', '.join(field.name for field in self.fields)}"


@dataclasses.dataclass(frozen=True)
class RowCount:
    """Selects count(*) alone, which most engines answer from metadata."""

    def list_result_fields(self):
        return [ID_FIELD]

    def list_tested_fields(self):
        return []

    def compute_result(self, rows):
        return [[len(rows)]]

    def split_by_column(self):
        return []

    def __str__(self):
        return "count(*)"


def list_values(rows, field):
    return [row[field.name] for row in rows if row[field.name] is not None]


def is_nan(value):
    return isinstance(value, float) and math.isnan(value)


def select_lookup_rows(rows, fields):
    """Returns all of few `rows`, and otherwise a row with each field's minimum, maximum and null."""
    if len(rows) <= MAX_ROWS_TO_LOOK_UP:
        return rows
    rows_by_id = {}
    for field in fields:
        values = list_values(rows, field)
        for value in (min(values, default=None), max(values, default=None), None):
            rows_by_id |= {row["id"]: row for row in [row for row in rows if row[field.name] == value][:1]}
    return list(rows_by_id.values())


def list_queries(schema, rows):
    """A lookup has a condition on every scalar column, so one wrong bound or partition value loses its row."""
    scalar_fields = [field for field in schema if not pa.types.is_nested(field.type)]
    # Engines disagree about the order of NaN.
    ordered_fields = [field for field in scalar_fields if not any(map(is_nan, list_values(rows, field)))]
    lookups = [Scan(conditions=tuple(Condition(field, "=", row[field.name])
                                     for field in scalar_fields if not is_nan(row[field.name])))
               for row in select_lookup_rows(rows, ordered_fields)]
    ids = sorted(list_values(rows, ID_FIELD))
    id_range = Scan(conditions=(Condition(ID_FIELD, ">", ids[0]), Condition(ID_FIELD, "<", ids[-1])))
    return [Scan(tuple(field for field in schema if field != ID_FIELD)), RowCount(), Aggregate(tuple(ordered_fields)),
            id_range, *lookups]


def format_value(value, data_type):
    """Returns a text that is equal for equal values of `data_type`, in any engine's Python representation."""
    if value is None:
        return "null"
    if pa.types.is_struct(data_type):
        items = [value.get(field.name, "missing") for field in data_type] if isinstance(value, dict) else value
        return f"({', '.join(format_value(item, field.type) for item, field in zip(items, data_type, strict=True))})"
    if pa.types.is_map(data_type):
        entry_type = pa.struct([("key", data_type.key_type), ("value", data_type.item_type)])
        entries = value.items() if isinstance(value, dict) else value
        return f"{{{', '.join(sorted(format_value(entry, entry_type) for entry in entries))}}}"
    if pa.types.is_list(data_type):
        return f"[{', '.join(format_value(item, data_type.value_type) for item in value)}]"
    if isinstance(value, (bytes, bytearray)):
        return repr(value.decode() if pa.types.is_string(data_type) else bytes(value))
    if isinstance(value, datetime.datetime):
        return (value.astimezone(datetime.UTC) if value.tzinfo else value).replace(tzinfo=None).isoformat()
    if isinstance(value, decimal.Decimal):
        return format(value.normalize(decimal.Context(prec=80)), "f")
    if pa.types.is_float32(data_type):
        return struct.pack(">f", value).hex() if not is_nan(value) else "nan"
    return repr(value)


def format_rows(query, rows):
    row_type = pa.struct([(str(index), field.type) for index, field in enumerate(query.list_result_fields())])
    return sorted(format_value(row, row_type) for row in rows)


def convert_arrow_rows(table):
    return list(zip(*(column.to_pylist() for column in table.columns)))
