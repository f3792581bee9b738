"""The functions of a small stack that shows what the emulator hands to a function."""

import base64
import json
import os
import time
from pathlib import Path


def echo(event, context):
    """Answers with its event, or with what the query's `answer` holds."""
    query = event["queryStringParameters"] or {}
    if "die" in query:
        os._exit(1)
    if "answer" in query:
        return json.loads(query["answer"])
    return {"statusCode": 200, "body": base64.b64encode(json.dumps(event).encode()).decode(), "isBase64Encoded": True}


def note(event, context):
    """Appends each record to a file. It dies once for a file named `die`, and waits while there is one named `wait`."""
    folder = Path(os.environ["NOTES"])
    if (folder / "die").exists():
        (folder / "die").unlink()
        os.kill(os.getpid(), 9)
    while (folder / "wait").exists():
        (folder / "waiting").write_text(str(os.getpid()))
        time.sleep(0.02)
    with open(folder / "records", "a") as file:
        file.write("".join(json.dumps(record) + "\n" for record in event["Records"]))
