"""Defects that readers have on native tables too. A failure is excused only if it matches one, and the control fails."""

import dataclasses
import re


@dataclasses.dataclass(frozen=True)
class KnownDefect:
    reader: str
    table_formats: str
    # Regular expressions for the start of a scenario's name, and for the start of `str(failure)`.
    scenario_pattern: str
    failure_pattern: str
    description: str
    is_avoided_if_named: bool = False


KNOWN_DEFECTS = [
    KnownDefect("clickhouse", "delta, iceberg", "nested|legacy", "WRONG ROWS in scan (tags|address|counters|items):",
                "A null list, map or struct reads as an empty one."),
    KnownDefect("clickhouse", "delta, iceberg", "calendar|legacy", "error in .* out of allowed Date32 range",
                "A date outside 1900 to 2299 is an error."),
    KnownDefect("clickhouse", "iceberg", "reused_names", "WRONG ROWS in filter (item|shard) IS NULL:",
                "`IS NULL` misses the rows from before a column was added, if its name was in use then.",
                is_avoided_if_named=True),
    KnownDefect("delta-rs", "delta", "", r"WRONG ROWS in count\(\*\)",
                "`count(*)` is too low. Naming `delta-rs` avoids that.", is_avoided_if_named=True),
    KnownDefect("polars", "iceberg", "scalars", "error in filter .* decoded value for decimal exceeded precision",
                "A filter on a decimal column with large negative values is an error."),
    KnownDefect("polars", "iceberg", "special_numbers", "WRONG ROWS in filter infinite = inf:",
                "A filter for an infinite float finds no rows."),
    KnownDefect("pyiceberg", "iceberg", "special_numbers", "WRONG ROWS in filter infinite = -?inf:",
                "A filter for an infinite float finds no rows."),
    KnownDefect("pyiceberg", "iceberg", "nested|legacy", "WRONG ROWS in scan items:",
                "A null list of structs reads as an empty one."),
    KnownDefect("pyiceberg", "iceberg", "widened", "error in filter .*unpack requires a buffer of 8 bytes",
                "A filter on a widened column is an error. `sync --rebuild` ends that."),
    KnownDefect("spark-3.5", "delta", "calendar", "error in .*READ_ANCIENT_DATETIME",
                "A date before 1582 or a timestamp before 1900 that Spark did not write is an error, unless"
                " `spark.sql.parquet.datetimeRebaseModeInRead` is `CORRECTED`."),
    KnownDefect("trino", "delta", "microseconds|converted", r"WRONG ROWS in \w+ (instant|zoned)( = [^:]*:|:)",
                "Timestamps with a zone are rounded to milliseconds."),
    KnownDefect("trino", "iceberg", "widened", "error in filter ratio .* Corrupted statistics",
                "A filter on a column that was widened from float to double is an error."),
]


def find_known_defect(reader, is_named, table_format, scenario_name, failure):
    return next((defect for defect in KNOWN_DEFECTS
                 if defect.reader == reader and table_format in defect.table_formats
                 and not (is_named and defect.is_avoided_if_named)
                 and re.match(defect.scenario_pattern, scenario_name)
                 and re.match(defect.failure_pattern, str(failure))), None)
