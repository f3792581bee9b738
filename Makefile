PYTHON ?= python3
BIN := .venv/bin
SAM := SAM_CLI_TELEMETRY=0 .venv/sam/bin/sam
INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: demo serve test check bench deploy generate lock

demo: .venv/app.ok
	$(BIN)/catalog-sync demo

serve: .venv/app.ok
	$(BIN)/catalog-sync serve

test: .venv/dev.ok
	$(BIN)/pytest

check: .venv/dev.ok .venv/sam.ok
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(SAM) validate --lint --region us-east-1

bench: .venv/dev.ok
	$(BIN)/python -m benchmarks

generate: .venv/dev.ok
	$(BIN)/python -m scripts.generate

deploy: .venv/sam.ok
	$(SAM) build
	$(SAM) deploy

# Needs uv. The pinned files name no registry.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) pyproject.toml requirements/dev.in -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/app.txt
	$(COMPILE) requirements/layer.in -c requirements/dev.txt -o layers/shared/requirements.txt
	$(COMPILE) requirements/sam.in -o requirements/sam.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app.ok: requirements/app.txt pyproject.toml | $(BIN)/python
	$(BIN)/python $(INSTALL) -r requirements/app.txt
	$(BIN)/python $(INSTALL) --no-deps --editable .
	touch $@

.venv/dev.ok: requirements/dev.txt .venv/app.ok
	$(BIN)/python $(INSTALL) -r requirements/dev.txt
	touch $@

.venv/sam.ok: requirements/sam.txt | $(BIN)/python
	$(PYTHON) -m venv .venv/sam
	.venv/sam/bin/python $(INSTALL) -r requirements/sam.txt
	touch $@
