"""The client stands without the server's code, and still reaches all of the server."""

import subprocess
import sys


def loaded_by(statement):
    program = f"{statement}; import sys; print(*{{name.partition('.')[0] for name in sys.modules}})"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_the_client_loads_nothing_of_the_server():
    loaded = loaded_by("from catalog_sync import ApiError, Client")
    assert "requests" in loaded
    assert not loaded & {"catalog_core", "boto3", "pydantic", "typer"}


def test_a_receiver_does_not_even_load_requests():
    assert not loaded_by("from catalog_sync import verify_webhook") & {"catalog_core", "pydantic", "requests"}
