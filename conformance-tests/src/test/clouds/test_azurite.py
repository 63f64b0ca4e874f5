"""Reads the tables that AzuriteTablesTest leaves on Azurite, and runs the daemon on its queue service."""
import base64
import json
import os
import re
import subprocess
import time
from datetime import timedelta
from pathlib import Path

import pytest
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.table import StaticTable

from azurite import SETTINGS, create_account_sas, send_request

ISOMER = Path(__file__).parents[4] / "isomer"
ROOT = "abfss://lake@flat.dfs.core.windows.net"
AUTHORITY = SETTINGS["BlobEndpoint"].split("/")[2]
ICEBERG_PROPERTIES = {
    "py-io-impl": f"{__name__}.ContainerFileIO", "adls.account-name": "flat", "adls.account-key": SETTINGS["AccountKey"],
    "adls.blob-storage-authority": AUTHORITY, "adls.blob-storage-scheme": "http",
    "adls.dfs-storage-authority": AUTHORITY, "adls.dfs-storage-scheme": "http"}


class ContainerFileIO(PyArrowFileIO):
    """PyIceberg passes CONTAINER@HOST to PyArrow as the name of the container."""

    @staticmethod
    def parse_location(location, properties=None):
        assert location.startswith(f"{ROOT}/")
        return "abfss", "", "lake" + location.removeprefix(ROOT)


def read_blob(name):
    return send_request("GET", "Blob", f"lake/{name}")[1]


def list_blobs(prefix):
    listing = send_request("GET", "Blob", f"lake?restype=container&comp=list&prefix={prefix}")[1]
    return re.findall("<Name>(.*?)</Name>", listing.decode())


def read_iceberg_ids(name):
    directory = f"{name}/_isomer/iceberg/metadata"
    version = int(read_blob(f"{directory}/version-hint.text"))
    table = StaticTable.from_metadata(f"{ROOT}/{directory}/v{version}.metadata.json", ICEBERG_PROPERTIES)
    return sorted(table.scan().to_arrow()["id"].to_pylist())


def run_delta_rs(name, *ids):
    script = Path(__file__).with_name("delta_rs_client.py")
    return subprocess.check_output([os.environ["DELTA_RS_PYTHON"], script, f"{ROOT}/{name}", *map(str, ids)])


def read_delta_ids(name):
    return json.loads(run_delta_rs(name))


def append_delta_ids(name, ids):
    run_delta_rs(name, *ids)


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"the condition was false for {timeout_seconds} s"
        time.sleep(0.2)


@pytest.mark.parametrize("name, read_ids", [
    ("DELTA_TO_ICEBERG", read_iceberg_ids), ("HUDI_TO_ICEBERG", read_iceberg_ids),
    ("ICEBERG_TO_DELTA", read_delta_ids), ("HUDI_TO_DELTA", read_delta_ids)])
def test_independent_reader_returns_source_rows(name, read_ids):
    assert read_ids(name) == json.loads(read_blob(f"{name}.json"))


def test_sas_is_used_and_never_printed_or_stored():
    append_delta_ids("sas", [1, 2])

    def run_sync(validity):
        sas = create_account_sas(validity)
        connection_string = f"AccountName=flat;BlobEndpoint={SETTINGS['BlobEndpoint']};SharedAccessSignature={sas}"
        result = subprocess.run([ISOMER, "sync", f"{ROOT}/sas", "--to", "iceberg", "--verbose"], text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                env={**os.environ, "AZURE_STORAGE_CONNECTION_STRING": connection_string})
        assert "sig=" not in result.stdout
        return result

    expired = run_sync(timedelta(hours=-1))
    assert expired.returncode == 1 and "the SAS expired at" in expired.stdout
    assert run_sync(timedelta(hours=1)).returncode == 0
    assert read_iceberg_ids("sas") == [1, 2]
    assert not any(b"sig=" in read_blob(name) for name in list_blobs("sas/"))


def test_queue_message_wakes_daemon():
    append_delta_ids("events", [1])
    command = [ISOMER, "daemon", f"{ROOT}/events", "--to", "iceberg", "--listen", "off", "--interval", "1h",
               "--max-interval", "1h", "--event-queue", "https://flat.queue.core.windows.net/events"]
    daemon = subprocess.Popen(command)
    try:
        wait_until(lambda: list_blobs("events/_isomer/iceberg/metadata/version-hint.text"))
        append_delta_ids("events", [2])
        blob = f"events/_delta_log/{1:020}.json"
        event = {"subject": f"/blobServices/default/containers/lake/blobs/{blob}",
                 "data": {"url": f"https://flat.blob.core.windows.net/lake/{blob}"}}
        message = b"<QueueMessage><MessageText>%s</MessageText></QueueMessage>" % base64.b64encode(json.dumps(event).encode())
        send_request("POST", "Queue", "events/messages", message)
        wait_until(lambda: read_iceberg_ids("events") == [1, 2])
        wait_until(lambda: send_request("GET", "Queue", "events?comp=metadata")[0]["x-ms-approximate-messages-count"] == "0")
    finally:
        daemon.terminate()
        daemon.wait()
