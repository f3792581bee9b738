"""Deploys template.yaml to the emulator, as `sam deploy` would: zip the code, upload it, create the stack."""

import io
import time
import zipfile
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import catalog_core
from catalog_sync.local.folder import CODE_BUCKET, DEPLOYED, STACK, LocalStackError

_PACKED = (".py", ".json", ".html", ".css", ".js", ".svg")
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the template and the functions inside the package. A checkout has them at its top.
APPLICATION = _PACKAGE / "application" if (_PACKAGE / "application").is_dir() else _PACKAGE.parents[1]


def deploy(session: Any, parameters: Mapping[str, str]) -> None:
    s3, cloudformation = session.client("s3"), session.client("cloudformation")
    s3.create_bucket(Bucket=CODE_BUCKET)

    def upload(content: bytes) -> str:
        key = sha256(content).hexdigest()
        s3.put_object(Bucket=CODE_BUCKET, Key=key, Body=content)
        return f"{CODE_BUCKET}/{key}"

    functions = upload(zipped(APPLICATION / "functions", ""))
    layer = upload(zipped(Path(catalog_core.__file__).parent, "python/catalog_core/"))
    template = (APPLICATION / "template.yaml").read_text(encoding="utf-8")
    template = template.replace("CodeUri: functions/", f"CodeUri: s3://{functions}")
    template = template.replace("ContentUri: layers/shared/", f"ContentUri: s3://{layer}")
    cloudformation.create_stack(
        StackName=STACK,
        TemplateURL=f"{s3.meta.endpoint_url}/{upload(template.encode())}",
        Parameters=[{"ParameterKey": name, "ParameterValue": value} for name, value in parameters.items()],
        Capabilities=["CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"],
    )
    while (stack := cloudformation.describe_stacks(StackName=STACK)["Stacks"][0])["StackStatus"].endswith("PROGRESS"):
        time.sleep(0.05)
    if stack["StackStatus"] not in DEPLOYED:
        events = cloudformation.describe_stack_events(StackName=STACK)["StackEvents"]
        reasons = [event.get("ResourceStatusReason") for event in events if event["ResourceStatus"].endswith("FAILED")]
        raise LocalStackError(f"The template did not deploy: {reasons[:1] or stack['StackStatus']}")


def zipped(folder: Path, prefix: str) -> bytes:
    """The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(path for path in folder.rglob("*") if path.suffix in _PACKED):
            entry = zipfile.ZipInfo(prefix + path.relative_to(folder).as_posix())
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
