"""Writes the files that are made from the code: `make generate`. A test checks that they are current."""

import json
from pathlib import Path

from scripts.client_models import MODELS, client_models
from scripts.openapi import ROOT, openapi_document
from scripts.sample_events import sample_events


def generated_files() -> dict[Path, str]:
    contents = {ROOT / "events" / f"{function}.json": event for function, event in sample_events().items()}
    document = contents[ROOT / "functions/docs/openapi.json"] = openapi_document()
    texts = {path: json.dumps(content, indent=2) + "\n" for path, content in contents.items()}
    return texts | {MODELS: client_models(document)}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text)
