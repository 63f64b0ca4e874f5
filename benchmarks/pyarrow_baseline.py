"""Does the work of one data-path case with PyArrow on one thread, and prints its CPU seconds.

Usage: pyarrow_baseline.py cast|omit|verify-shared|verify-omitted ORIGINAL OTHER

`cast` and `omit` write OTHER. The two verify operations compare OTHER with ORIGINAL.
"""
import sys
import time

import pyarrow
import pyarrow.parquet


def load_table(path):
    return pyarrow.parquet.ParquetFile(path).read(use_threads=False)


def convert_to_microseconds(table):
    index = table.column_names.index("created_at")
    return table.set_column(index, "created_at", table[index].cast(pyarrow.timestamp("us", "UTC")))


def run_operation(operation, original_path, other_path):
    table = load_table(original_path)
    if operation == "cast":
        table = convert_to_microseconds(table)
    elif operation in ("omit", "verify-omitted"):
        table = table.slice(1)
    if not operation.startswith("verify"):
        pyarrow.parquet.write_table(table, other_path, compression="snappy", write_page_index=True)
        return
    other = load_table(other_path)
    for name in table.column_names:
        if not table[name].equals(other[name]):
            sys.exit(f"Column {name} of {other_path} differs from that of {original_path}.")


if __name__ == "__main__":
    pyarrow.set_cpu_count(1)
    start_seconds = time.process_time()
    run_operation(*sys.argv[1:])
    print(time.process_time() - start_seconds)
