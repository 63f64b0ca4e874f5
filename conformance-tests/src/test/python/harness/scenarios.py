"""The tables that every reader is checked on, and the engines that write each."""

import dataclasses
import datetime
import math
import sys
from decimal import Decimal

import pyarrow as pa

from harness.queries import ID_FIELD
from harness.steps import (AddColumn, Append, Compact, Delete, DropColumn, RenameColumn, Sync, TableDefinition,
                           WidenColumn)

# Stands for the `--readers` value that names every reader that the previous sync reported as servable.
ALL_SERVABLE = "all"


@dataclasses.dataclass(frozen=True)
class Scenario:
    name: str
    definition: TableDefinition
    steps: list
    # "WRITER:FORMAT" of each source. One that ends in "*" runs without --matrix too.
    sources: str
    # The steps are synced with the first value of `--readers`. The target is checked again after each change of it.
    reader_sets: tuple[str, ...] = ("default", ALL_SERVABLE)
    # Whether the first reader set must share every file.
    shares_all_files: bool = False
    # Whether a reader that is reported as not served must really fail, which shows that its copies are needed.
    has_exact_report: bool = False
    has_hudi_target: bool = False


def build_schema(**types):
    return pa.schema([ID_FIELD, *types.items()])


def build_rows(*columns):
    """Returns rows with ids from 1 on, and with the values of each of `columns`."""
    return [(index, *values) for index, values in enumerate(zip(*columns, strict=True), 1)]


def split_into_appends(rows, first_count):
    return [Append(rows[:first_count]), Append(rows[first_count:])]


def define_columns(columns, **options):
    """`columns` has the type and the values of each column, by name. Returns a definition and its rows."""
    schema = build_schema(**{name: column[0] for name, column in columns.items()})
    return TableDefinition(schema, **options), build_rows(*(column[1:] for column in columns.values()))


def create_value_scenario(name, columns, sources, definition_options=None, **options):
    definition, rows = define_columns(columns, **(definition_options or {}))
    return Scenario(name, definition, split_into_appends(rows, len(rows) - 2), sources, **options)


def parse_instant(text):
    return datetime.datetime.fromisoformat(text + "Z")


parse_date, parse_timestamp = datetime.date.fromisoformat, datetime.datetime.fromisoformat
INSTANT, TIMESTAMP = pa.timestamp("us", "UTC"), pa.timestamp("us")
FLOAT_MAX = 3.4028234663852886e38
TIMES = ["1900-01-02 00:00:00.000001", "2261-12-31 23:59:59.999999", "1969-12-31 23:59:59.999500"]

# The minimum, the maximum, a value between them and null. The first file holds the extremes.
SCALAR_COLUMNS = {
    "flag": (pa.bool_(), False, True, False, None),
    "int32": (pa.int32(), -2**31, 2**31 - 1, 0, None),
    "int64": (pa.int64(), -2**63, 2**63 - 1, 2**53 + 1, None),
    "float32": (pa.float32(), -FLOAT_MAX, FLOAT_MAX, 0.1, None),
    "float64": (pa.float64(), -sys.float_info.max, sys.float_info.max, 0.1, None),
    "decimal9": (pa.decimal128(9, 2), Decimal("-9999999.99"), Decimal("9999999.99"), Decimal("0.00"), None),
    # delta-rs rounds bounds to doubles, and fails if that overflows the precision.
    "decimal18": (pa.decimal128(18, 4), Decimal(f"-{'8' * 14}.9999"), Decimal(f"{'8' * 14}.9999"),
                  Decimal("12345678901234.5671"), None),
    "decimal38": (pa.decimal128(38, 10), Decimal(f"-{'8' * 28}.{'9' * 10}"), Decimal(f"{'8' * 28}.{'9' * 10}"),
                  Decimal("1234567890123456789012345678.0000000001"), None),
    "text": (pa.string(), "", "\U0001f600" * 40, "it's " + "é" * 70, None),
    "bytes": (pa.binary(), b"", b"\xff" * 40, b"\x00\x80", None),
    "day": (pa.date32(), parse_date("1900-01-02"), parse_date("2299-12-31"), parse_date("1969-12-31"), None),
    # Trino's Delta connector has instants only in milliseconds.
    "instant": (INSTANT, *(parse_instant(text[:-3]) for text in TIMES), None),
    "local_time": (TIMESTAMP, *map(parse_timestamp, TIMES), None),
}
MICROSECOND_COLUMNS = {"instant": (INSTANT, *map(parse_instant, TIMES), None)}
NESTED_COLUMNS = {
    "tags": (pa.list_(pa.string()), ["a", None], [], ["b"], None),
    "address": (pa.struct([("city", pa.string()), ("zip", pa.int32())]), ("Oslo", 1), (None, None), ("Rome", None), None),
    "counters": (pa.map_(pa.string(), pa.int32()), [("a", 1), ("b", None)], [], [("c", 3)], None),
    "items": (pa.list_(pa.struct([("sku", pa.string()), ("sizes", pa.list_(pa.int32()))])),
              [("a", [1, 2]), None], [], [("b", None)], None),
}
SPECIAL_NUMBER_COLUMNS = {
    "int8": (pa.int8(), -128, 127, 0, None),
    "int16": (pa.int16(), -32768, 32767, 0, None),
    "with_nan": (pa.float64(), math.nan, 1.5, 2.5, None),
    "infinite": (pa.float32(), -math.inf, math.inf, 1.5, None),
    # Null in the whole first file.
    "sparse": (pa.int32(), None, None, 1, 2),
}
# The Julian and the proleptic Gregorian calendar differ on the first value.
CALENDAR_COLUMNS = {
    "day": (pa.date32(), parse_date("0001-01-01"), parse_date("9999-12-31"), parse_date("1970-01-01"), None),
    "instant": (INSTANT, *map(parse_instant, ["1000-01-01 00:00:00", "9999-12-30 23:59:59", "1970-01-01 00:00:00"]), None),
}
# Types that Parquet has and the table formats lack.
CONVERTED_COLUMNS = {
    "milliseconds": SCALAR_COLUMNS["instant"],
    "unsigned": (pa.int64(), 0, 2**32 - 1, 2**31, None),
    "half": (pa.float32(), -2.0, 0.5, 0.25, None),
    "view": SCALAR_COLUMNS["text"],
    "zoned": MICROSECOND_COLUMNS["instant"],
}
CONVERTED_TYPES = {"milliseconds": pa.timestamp("ms", "UTC"), "unsigned": pa.uint32(), "half": pa.float16(),
                   "view": pa.string_view(), "zoned": pa.timestamp("us", "Europe/Oslo")}
ENCODED_COLUMNS = {
    "flag": SCALAR_COLUMNS["flag"],
    "int32": SCALAR_COLUMNS["int32"],
    "float32": (pa.float32(), -1.5, 2.5, 0.25, None),
    "float64": (pa.float64(), -1.5, 2.5, 0.1, None),
    "text": (pa.string(), "a", "c", "b", None),
}
# These engines read every page encoding, so naming only them shares the files.
ARROW_READERS = "pyiceberg,delta-rs,clickhouse"


def create_partition_scenario(name, columns, sources, **options):
    row_count = len(next(iter(columns.values()))) - 1
    data_column = {"quantity": (pa.int32(), *range(row_count))}
    return create_value_scenario(name, data_column | columns, sources, {"partition_columns": tuple(columns)}, **options)


def create_encoding_scenario(name, reader_sets, sources="pyarrow:parquet", has_exact_report=True, **writer_options):
    return create_value_scenario(name, ENCODED_COLUMNS, sources, {"writer_options": writer_options},
                                 reader_sets=reader_sets, shares_all_files=True, has_exact_report=has_exact_report)


ORDER_SCHEMA = build_schema(item=pa.string(), price=pa.decimal128(9, 2), shard=pa.int32())


def append_orders(start, end):
    return Append([(index, None if index % 7 == 3 else f"item-{index:04}", Decimal(index - 50).scaleb(-2), index % 2)
                   for index in range(start, end)])


# Each partition's first file has three pages. Deletes hit a page boundary, a whole page and a file twice.
ROW_DELETE_STEPS = [append_orders(0, 600), Delete([0, 198, 200, 599]), Sync(), append_orders(600, 610),
                    Delete([2, *range(201, 400, 2), 609])]
HISTORY_STEPS = [*(append_orders(index * 4, index * 4 + 4) for index in range(3)), Sync(), Delete([0, 5]),
                 AddColumn("note", pa.string()),
                 *(Append([(index, "late", Decimal(1), 1, f"note-{index}")]) for index in range(20, 29)),
                 Sync(), Delete([8, 9, 10, 11, 28])]
RENAME_STEPS = [append_orders(0, 3), Sync(), RenameColumn("item", "label"), append_orders(3, 5)]
REUSE_STEPS = [append_orders(0, 3), Sync(), RenameColumn("item", "label"), DropColumn("shard"),
               AddColumn("item", pa.string()), AddColumn("shard", pa.int64()),
               Append([(3, "new label", Decimal(1), "new item", 7), (4, None, None, None, None)])]
WIDENING_SCHEMA = build_schema(quantity=pa.int32(), ratio=pa.float32(), price=pa.decimal128(9, 2))
WIDENING_STEPS = [Append([(1, -2**31, 0.1, Decimal("-9999999.99")), (2, None, None, None)]), Sync(),
                  WidenColumn("quantity", pa.int64()), WidenColumn("ratio", pa.float64()),
                  WidenColumn("price", pa.decimal128(20, 2)), Append([(3, 2**40, 0.1, Decimal("1E+17"))])]

SCENARIOS = [
    create_value_scenario("scalars", SCALAR_COLUMNS, "delta-rs:delta* pyiceberg:iceberg* spark-3.5:delta spark-4:iceberg",
                          shares_all_files=True),
    create_value_scenario("scalars_of_other_writers", SCALAR_COLUMNS, "trino:delta polars:delta* polars:iceberg"),
    create_value_scenario("microseconds", MICROSECOND_COLUMNS, "spark-3.5:delta trino:iceberg", shares_all_files=True),
    # PyIceberg would write a null list of structs as empty.
    create_value_scenario("nested", NESTED_COLUMNS, "delta-rs:delta spark-3.5:iceberg trino:delta",
                          shares_all_files=True),
    create_value_scenario("special_numbers", SPECIAL_NUMBER_COLUMNS, "delta-rs:delta pyiceberg:iceberg"),
    create_value_scenario("calendar_range", CALENDAR_COLUMNS, "delta-rs:delta pyiceberg:iceberg",
                          reader_sets=("default",)),
    create_value_scenario("legacy_spark_files", CALENDAR_COLUMNS | NESTED_COLUMNS, "spark-3.5:delta", {"writer_options": {
        "spark.sql.parquet.writeLegacyFormat": "true", "spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY",
        "spark.sql.parquet.int96RebaseModeInWrite": "LEGACY"}}),
    create_value_scenario("special_names", {"unit price": ENCODED_COLUMNS["int32"], "Größe": ENCODED_COLUMNS["text"]},
                          "delta-rs:delta pyiceberg:iceberg"),
    create_partition_scenario("string_partitions", {"region": (pa.string(), "eu", "new york", "a/b=50%+", "null", None)},
                              "delta-rs:delta pyiceberg:iceberg trino:delta spark-3.5:iceberg", shares_all_files=True),
    create_partition_scenario("empty_string_partition", {"region": (pa.string(), "", "é", None)}, "pyiceberg:iceberg"),
    create_partition_scenario("typed_partitions", {
        "hour": (pa.int32(), 0, -1, 7, None),
        "flag": (pa.bool_(), True, False, True, None),
        "day": (pa.date32(), parse_date("1970-01-01"), parse_date("1969-12-31"), parse_date("2026-03-29"), None),
        "price": (pa.decimal128(9, 2), Decimal("0.00"), Decimal("1.50"), Decimal("12.00"), None),
    }, "spark-4:delta* pyiceberg:iceberg trino:iceberg"),
    create_partition_scenario("timestamp_partitions", {"instant": (INSTANT, *map(parse_instant, [
        "1970-01-01 00:00:00", "2026-03-29 02:30:00.123", "2026-03-29 03:00:00"]), None)},
        "delta-rs:delta pyiceberg:iceberg"),
    Scenario("renamed_column", TableDefinition(ORDER_SCHEMA, delta_column_mapping="name"), RENAME_STEPS,
             "spark-3.5:delta* pyiceberg:iceberg*"),
    Scenario("reused_names", TableDefinition(ORDER_SCHEMA, delta_column_mapping="id"), REUSE_STEPS,
             "trino:delta trino:iceberg"),
    Scenario("dropped_column", TableDefinition(ORDER_SCHEMA, delta_column_mapping="name"),
             [append_orders(0, 3), DropColumn("item")], "spark-3.5:delta pyiceberg:iceberg"),
    Scenario("widened_columns", TableDefinition(WIDENING_SCHEMA), WIDENING_STEPS, "spark-4:delta spark-4:iceberg",
             reader_sets=("spark-4", "default"), shares_all_files=True),
    Scenario("row_deletes", TableDefinition(ORDER_SCHEMA, ("shard",), merge_on_read=True), ROW_DELETE_STEPS,
             "spark-3.5:delta spark-3.5:iceberg trino:delta trino:iceberg*"),
    Scenario("row_deletes_v3", TableDefinition(ORDER_SCHEMA, merge_on_read=True, iceberg_version=3), ROW_DELETE_STEPS,
             "spark-4:delta spark-4:iceberg", reader_sets=("spark", ALL_SERVABLE)),
    Scenario("history", TableDefinition(ORDER_SCHEMA), HISTORY_STEPS, "delta-rs:delta pyiceberg:iceberg",
             shares_all_files=True, has_hudi_target=True),
    Scenario("history_of_copies", TableDefinition(ORDER_SCHEMA, ("shard",), merge_on_read=True),
             [append_orders(0, 8), Sync(), Delete([0, 3]), Sync(), Compact(), append_orders(8, 12), Sync(), Delete([2, 11])],
             "delta-rs:delta trino:iceberg", reader_sets=(f"spark,trino,polars,{ARROW_READERS}", "default")),
    # Trino reads this encoding only for floats, and the profiles do not distinguish column types.
    create_encoding_scenario("byte_stream_split_floats", (ARROW_READERS, "default"), "pyarrow:parquet*",
                             has_exact_report=False, use_dictionary=False, use_byte_stream_split=["float32", "float64"]),
    create_encoding_scenario("byte_stream_split_integers", (ARROW_READERS, "default"), use_dictionary=False,
                             use_byte_stream_split=["int32"]),
    create_encoding_scenario("brotli", (ARROW_READERS,), compression="brotli"),
    create_encoding_scenario("version_2_pages", (ARROW_READERS, "default"), data_page_version="2.0", use_dictionary=False,
                             compression="zstd", row_group_size=1, write_page_index=True,
                             column_encoding={"flag": "RLE", "int32": "DELTA_BINARY_PACKED", "text": "DELTA_BYTE_ARRAY"}),
    create_value_scenario("converted_types", CONVERTED_COLUMNS, "pyarrow:parquet", {"stored_types": CONVERTED_TYPES},
                          has_hudi_target=True),
]
