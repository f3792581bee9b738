"""What `sam build` leaves."""

import ast
import subprocess

from tests.deploy.deployed import BUILD, LAMBDA_PYTHON, LAYER
from tests.support.template import functions

ELF_MACHINES = {"aarch64": 183, "x86_64": 62}
LAMBDA_UNZIPPED_BYTES = 250 * 1024 * 1024


def test_every_native_module_is_there_for_both_architectures():
    modules = {str(path).rpartition(".cpython-313-")[0] for path in LAYER.rglob("*.so*")}
    assert str(LAYER / "ada_url/_ada_wrapper") in modules
    for module in modules:
        for machine, code in ELF_MACHINES.items():
            with open(f"{module}.cpython-313-{machine}-linux-gnu.so", "rb") as library:
                assert int.from_bytes(library.read(20)[18:], "little") == code, module


def test_the_only_bytecode_is_the_runtimes_and_needs_no_check_against_its_source():
    compiled = set(BUILD.rglob("*.pyc"))
    assert compiled == {path.parent / f"__pycache__/{path.stem}.cpython-313.pyc" for path in LAYER.rglob("*.py")}
    unchecked_hash = 0b01
    assert {path.read_bytes()[4] for path in compiled} == {unchecked_hash}


def test_the_layer_has_all_that_the_code_imports_however_late():
    modules = set()
    for path in [*(LAYER / "catalog_core").rglob("*.py"), *(BUILD / "UpsertItem").rglob("*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    assert "ada_url" in modules
    code = f"import {', '.join(sorted(modules))}"
    subprocess.run([LAMBDA_PYTHON, "-BSPc", code], env={"PYTHONPATH": str(LAYER)}, check=True)


def test_each_function_fits_on_lambda_with_its_layer():
    def size(folder):
        return sum(path.stat().st_size for path in folder.rglob("*"))

    assert size(LAYER) + max(size(BUILD / name) for name in functions()) < LAMBDA_UNZIPPED_BYTES
