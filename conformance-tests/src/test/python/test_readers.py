"""Every reader gets the rows that the source's writer was given, or the failure that `sync` reported for it."""

import functools
import re

import pytest

from engines.engine import Table
from harness import matrix
from harness.isomer import run_translation
from harness.known_defects import find_known_defect
from harness.matrix import Outcome
from harness.reader_checks import TableChecker
from harness.scenarios import ALL_SERVABLE, SCENARIOS
from harness.steps import Sync

# The name in `--readers` of each reader, by target format.
SPARK_READERS = {"spark-3.5": "spark", "spark-4": "spark-4"}
COMMON_READERS = SPARK_READERS | {"trino": "trino", "polars": "polars", "clickhouse": "clickhouse"}
READERS = {"delta": COMMON_READERS | {"delta-rs": "delta-rs", "delta-rs-arrow": "delta-rs"},
           "iceberg": COMMON_READERS | {"pyiceberg": "pyiceberg"},
           "hudi": {"spark-3.5": "spark"}}
SERVED_BY_DEFAULT = {"spark", "trino"}
FALLBACK_WRITERS = {"delta": "delta-rs", "iceberg": "pyiceberg"}


def list_sources(scenario):
    """Returns the writer and format of each source, and whether it runs without --matrix."""
    return re.findall(r"(\S+):(\w+)(\*?)", scenario.sources)


CASES = [pytest.param(scenario, writer, source_format, target_format,
                      id=f"{scenario.name}-{writer}-{source_format}_to_{target_format}",
                      marks=[] if is_selected else [pytest.mark.matrix_only])
         for scenario in SCENARIOS for writer, source_format, is_selected in list_sources(scenario)
         for target_format in READERS if target_format != source_format
         and (target_format != "hudi" or scenario.has_hudi_target)]


def locate_table(table_format, directory):
    if table_format != "iceberg":
        return Table(table_format, str(directory))
    files = directory.glob("metadata/*.metadata.json")
    return Table(table_format, str(max(files, key=lambda path: int(re.match(r"v?(\d+)", path.name)[1]))))


def write_table(scenario, writer, table_format, directory, sync_table=lambda table: None):
    """Returns the table, and its expected schema and rows."""
    handle = writer.create_table(table_format, directory, scenario.definition)
    schema, rows = scenario.definition.schema, []
    for step in scenario.steps:
        schema = step.update_schema(schema)
        rows = step.update_rows(rows, schema)
        if isinstance(step, Sync):
            sync_table(locate_table(table_format, directory))
        else:
            writer.apply_step(handle, step, schema)
    return locate_table(table_format, directory), schema, rows


@pytest.fixture(scope="module")
def get_control(get_engine, tmp_path_factory):
    """Returns a checker of a scenario as a native table, which is written only once a reader fails on a target."""
    scenarios = {scenario.name: scenario for scenario in SCENARIOS}

    @functools.cache
    def write_native_table(scenario_name, table_format):
        scenario = scenarios[scenario_name]
        writers = [writer for writer, source_format, _ in list_sources(scenario) if source_format == table_format]
        writer = get_engine(writers[0] if writers else FALLBACK_WRITERS[table_format])
        return write_table(scenario, writer, table_format, tmp_path_factory.mktemp("native") / "table")

    @functools.cache
    def create_checker(scenario_name, table_format, reader):
        return TableChecker(get_engine(reader), *write_native_table(scenario_name, table_format))

    return create_checker


@pytest.fixture(scope="module")
def store_result(pytestconfig):
    """With `-k`, the other cases keep their stored results, so that a failed case can be repeated alone."""
    if not pytestconfig.getoption("matrix") or pytestconfig.getoption("reader"):
        yield lambda case_id, checks: None
        return
    if not pytestconfig.getoption("keyword"):
        matrix.delete_results()
    yield matrix.store_result
    matrix.update_document([case.id for case in CASES])


def list_servable_engines(result):
    """Spark 4 is left out: it reads whatever Spark 3.5 does, and the Java tests check it."""
    return [entry["engine"] for entry in result["readers"]
            if entry["engine"] in set(READERS[result["format"]].values()) - {"spark-4"}
            and (entry["status"] == "served" or "servedBy" in entry)]


def list_report_violations(report, failures, must_be_served, is_exact):
    """`report` is the reader's entry in the output of `sync`, and `failures` are those that no known defect explains."""
    status = report["status"]
    if must_be_served and status != "served":
        return [f"must be served, but {status}: {report['causes']}"]
    if is_exact and status != "served" and not failures:
        return [f"reads every row, but is reported as '{status}': {report['causes']}"]
    return [f"reported as '{status}', but {failure}" for failure in failures
            if status == "served" or (status == "fails" and not failure.is_error)]


def classify_outcome(failures, known_defects):
    if failures:
        return Outcome.REPORTED_ERROR if all(failure.is_error for failure in failures) else Outcome.REPORTED_MISREAD
    return Outcome.NATIVE_DEFECT if known_defects else Outcome.RIGHT


@pytest.mark.parametrize("scenario, writer, source_format, target_format", CASES)
def test_readers_match_report(scenario, writer, source_format, target_format, get_engine, get_control, store_result,
                              tmp_path, request):
    def sync_table(table, reader_set=scenario.reader_sets[0]):
        version_options = [f"--iceberg-version={scenario.definition.iceberg_version}"] * (target_format == "iceberg")
        return run_translation("sync", table, target_format, f"--readers={reader_set}", *version_options)

    def list_reader_violations(reader, result, reader_set):
        engine_name = READERS[target_format][reader]
        is_named = engine_name in reader_set.split(",")
        [report] = [entry for entry in result["readers"] if entry["engine"] == engine_name]
        checker = TableChecker(get_engine(reader), Table(target_format, result["location"]), schema, rows)
        failures, known_defects = [], set()
        for failure in checker.list_failures():
            defect = find_known_defect(reader, is_named, target_format, scenario.name, failure)
            if defect and get_control(scenario.name, target_format, reader).check_query(failure.query):
                known_defects.add(defect)
            else:
                failures.append(failure)
        if is_named or reader_set == "default":
            checks.append((target_format, reader, is_named, classify_outcome(failures, known_defects)))
        must_be_served = is_named or (reader_set == "default" and engine_name in SERVED_BY_DEFAULT)
        return [f"{reader} with --readers {reader_set}: {violation}"
                for violation in list_report_violations(report, failures, must_be_served, scenario.has_exact_report)]

    store_result(request.node.callspec.id, None)
    source, schema, rows = write_table(scenario, get_engine(writer), source_format, tmp_path / "table", sync_table)
    violations, checks, result = [], [], None
    for index, reader_set in enumerate(scenario.reader_sets):
        if reader_set == ALL_SERVABLE:
            reader_set = ",".join(list_servable_engines(result))
        result = sync_table(source, reader_set)
        if index == 0 and scenario.shares_all_files and result["files"]["copied"]:
            violations.append(f"--readers {reader_set} must share every file, but copied {result['copies']}")
        for reader in request.config.getoption("reader") or READERS[target_format]:
            if reader in READERS[target_format] and (reader != "spark-4" or reader in reader_set.split(",")):
                violations += list_reader_violations(reader, result, reader_set)

    if violations:
        pytest.fail("\n".join(violations), pytrace=False)
    store_result(request.node.callspec.id, checks)
