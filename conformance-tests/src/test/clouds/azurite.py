"""The account on Azurite that AZURE_STORAGE_CONNECTION_STRING names. As a script, creates its container and queue."""
import base64
import hmac
import os
import urllib.parse
import urllib.request
from datetime import datetime, timedelta, timezone

SETTINGS = dict(entry.split("=", 1) for entry in os.environ["AZURE_STORAGE_CONNECTION_STRING"].split(";"))


def create_account_sas(validity):
    expiry = (datetime.now(timezone.utc) + validity).strftime("%Y-%m-%dT%H:%M:%SZ")
    fields = {"sp": "rwdlacup", "ss": "bq", "srt": "sco", "st": "", "se": expiry, "sip": "", "spr": "", "sv": "2019-12-12"}
    string_to_sign = "\n".join([SETTINGS["AccountName"], *fields.values(), ""])
    signature = hmac.digest(base64.b64decode(SETTINGS["AccountKey"]), string_to_sign.encode(), "sha256")
    return urllib.parse.urlencode({name: value for name, value in fields.items() if value} | {"sig": base64.b64encode(signature)})


def send_request(method, service, path, body=None):
    """`service` is Blob or Queue. Returns the response's headers and body."""
    url = f"{SETTINGS[service + 'Endpoint']}/{path}{'&' if '?' in path else '?'}{create_account_sas(timedelta(hours=1))}"
    with urllib.request.urlopen(urllib.request.Request(url, body, {"Content-Type": "application/xml"}, method=method)) as response:
        return response.headers, response.read()


if __name__ == "__main__":
    send_request("PUT", "Blob", "lake?restype=container")
    send_request("PUT", "Queue", "events")
