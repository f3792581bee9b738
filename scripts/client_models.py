"""Writes the client's models, as TypedDicts, from the OpenAPI document."""

import subprocess
import sys
from copy import deepcopy
from typing import Any

from datamodel_code_generator import DataModelType, InputFileType, LiteralType, PythonVersion, generate

from scripts.openapi import ROOT

MODELS = ROOT / "cli/catalog_sync/client/models.py"
_HEADER = '"""What the API takes and answers. `make generate` writes this file from the OpenAPI document."""'
_EXACT_NUMBER = {"anyOf": [{"type": "integer"}, {"type": "number", "format": "decimal"}]}


def client_models(document: dict[str, Any]) -> str:
    source = generate(
        _with_exact_numbers(document),
        input_file_type=InputFileType.OpenAPI,
        output_model_type=DataModelType.TypingTypedDict,
        target_python_version=PythonVersion.PY_311,
        enum_field_as_literal=LiteralType.All,
        use_closed_typed_dict=False,
        use_schema_description=True,
        use_single_line_docstring=True,
        collapse_root_models=True,
        disable_future_imports=True,
        custom_file_header=_HEADER,
        formatters=[],
    )
    return _ruff(_ruff(str(source), "check", "--fix-only"), "format")


def _with_exact_numbers(document: dict[str, Any]) -> dict[str, Any]:
    """The client reads a number of an answer as an int or a Decimal, never as a float."""
    document = deepcopy(document)
    for schema in document["components"]["schemas"].values():
        fields = schema.get("properties", {})
        for name, field in fields.items():
            if field == {"type": "number"}:
                fields[name] = _EXACT_NUMBER
    return document


def _ruff(source: str, *command: str) -> str:
    arguments = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(MODELS)]
    return subprocess.run(arguments, input=source, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
