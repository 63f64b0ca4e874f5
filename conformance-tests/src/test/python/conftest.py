"""Starts each engine on first use, and stops it after the last test."""

import functools
import os

import pytest

from engines.clickhouse import ClickHouse
from engines.delta_rs import DeltaRs, DeltaRsArrow
from engines.polars import Polars
from engines.pyarrow import PyArrow
from engines.pyiceberg import PyIceberg
from engines.spark import Spark
from engines.trino import Trino


def pytest_addoption(parser):
    parser.addoption("--matrix", action="store_true",
                     help="Run every reader scenario and no other test. A complete run updates docs/compatibility.md.")
    parser.addoption("--reader", action="append", help="Check only this reader in the reader scenarios. Repeatable.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("matrix"):
        items[:] = [item for item in items if item.path.name == "test_readers.py"]
    else:
        items[:] = [item for item in items if not item.get_closest_marker("matrix_only")]


@pytest.fixture(scope="session")
def get_engine(tmp_path_factory, request):
    warehouse_directory = tmp_path_factory.getbasetemp()
    factories = {
        Trino.name: lambda directory: Trino(directory, os.environ["AWS_ENDPOINT_URL"]),
        PyIceberg.name: PyIceberg,
        DeltaRs.name: DeltaRs,
        DeltaRsArrow.name: lambda _: DeltaRsArrow(start_engine(DeltaRs.name)),
        Polars.name: lambda directory: Polars(directory, start_engine(PyIceberg.name)),
        ClickHouse.name: lambda directory: ClickHouse(directory, warehouse_directory),
        PyArrow.name: lambda _: PyArrow(),
        "spark-3.5": lambda directory: Spark("spark-3.5", directory, warehouse_directory),
        "spark-4": lambda directory: Spark("spark-4", directory, warehouse_directory),
    }

    @functools.cache
    def start_engine(name):
        engine = factories[name](tmp_path_factory.mktemp(name))
        request.addfinalizer(engine.close)
        return engine

    return start_engine
