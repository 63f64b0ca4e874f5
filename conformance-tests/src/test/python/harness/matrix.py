"""Stores the outcomes of the reader scenarios, and writes their counts to docs/compatibility.md."""

import collections
import enum
import json
import re
import shutil

from harness.isomer import PROJECT_DIRECTORY
from harness.known_defects import KNOWN_DEFECTS

RESULT_DIRECTORY = PROJECT_DIRECTORY / "conformance-tests/target/reader-matrix"
DOCUMENT_PATH = PROJECT_DIRECTORY / "docs/compatibility.md"
SECTION_PATTERN = re.compile(r"(?<=<!-- reader matrix -->\n).*(?=<!-- end of reader matrix -->)", re.DOTALL)


class Outcome(enum.StrEnum):
    RIGHT = "Right"
    NATIVE_DEFECT = "Native defect"
    REPORTED_ERROR = "Reported error"
    REPORTED_MISREAD = "Reported misread"


# Whether `--readers` names the reader, and the outcome.
COLUMNS = [*((False, outcome) for outcome in Outcome), (True, Outcome.RIGHT), (True, Outcome.NATIVE_DEFECT)]


def delete_results():
    shutil.rmtree(RESULT_DIRECTORY, ignore_errors=True)


def store_result(case_id, checks):
    """Each of `checks` has a target format, a reader, and an entry of `COLUMNS`. None marks the case as not passed."""
    RESULT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    (RESULT_DIRECTORY / f"{case_id}.json").write_text(json.dumps(checks))


def load_result(case_id):
    path = RESULT_DIRECTORY / f"{case_id}.json"
    return json.loads(path.read_text()) if path.exists() else None


def format_table(header, rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [header, ["---"] * len(header), *rows])


def update_document(case_ids):
    """Does nothing unless each of `case_ids` has passed."""
    results = list(map(load_result, case_ids))
    if None in results:
        return
    counts = collections.Counter(tuple(check) for checks in results for check in checks)
    header = [f"Named: {outcome.lower()}" if is_named else outcome for is_named, outcome in COLUMNS]
    rows = [[*key, *(counts[*key, *column] or "-" for column in COLUMNS)] for key in sorted({key[:2] for key in counts})]
    defects = [(defect.reader, defect.table_formats, defect.description) for defect in KNOWN_DEFECTS]
    section = (f"From a run of {len(results)} translations:\n\n{format_table(['Target', 'Reader', *header], rows)}\n"
               f"{format_table(['Reader', 'Format', 'Native defect'], defects)}\n")
    DOCUMENT_PATH.write_text(SECTION_PATTERN.sub(lambda _: section, DOCUMENT_PATH.read_text()))
