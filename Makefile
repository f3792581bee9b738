PYTHON ?= python3
BIN := .venv/bin
SAM := SAM_CLI_TELEMETRY=0 .venv/sam/bin/sam
INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: demo serve test test-browser test-sftp test-deploy check bench build deploy generate lock

demo: .venv/app.ok
	$(BIN)/catalog-sync demo

serve: .venv/app.ok
	$(BIN)/catalog-sync serve

test: .venv/dev.ok
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# Drives the console in the Chromium that is on the PATH.
test-browser: .venv/dev.ok
	$(BIN)/pytest tests/browser

# Fetches feeds from OpenSSH's sshd, which the tests start on loopback.
test-sftp: .venv/dev.ok
	$(BIN)/pytest tests/sftp

# Deploys the build to the emulator, and runs it under AWS's runtime emulator. Needs Linux and Python 3.13.
test-deploy: .venv/dev.ok .venv/lambda.ok build
	$(BIN)/pytest tests/deploy

check: .venv/dev.ok .venv/sam.ok
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(SAM) validate --lint --region us-east-1

# For example: make bench ARGS="sync --items 10000 --latency 0"
bench: .venv/dev.ok
	$(BIN)/python -m benchmarks $(ARGS)

generate: .venv/dev.ok
	$(BIN)/python -m scripts.generate

build: .venv/sam.ok
	PYTHON="$(CURDIR)/.venv/sam/bin/python" $(SAM) build

# For example: make deploy ARGS="--region eu-west-1 --parameter-overrides Architecture=x86_64"
deploy: .venv/app.ok build
	SAM_CLI_TELEMETRY=0 $(BIN)/python -m scripts.deploy .venv/sam/bin/sam $(ARGS)

# Needs uv. The pinned files name no registry.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) pyproject.toml requirements/dev.in -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/app.txt
	$(COMPILE) requirements/layer.in -c requirements/dev.txt -o layers/shared/requirements.txt
	$(COMPILE) requirements/sam.in -o requirements/sam.txt
	$(COMPILE) requirements/lambda.in -o requirements/lambda.txt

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

.venv/lambda.ok: requirements/lambda.txt | $(BIN)/python
	python="$$($(MAKE) --silent --no-print-directory -C layers/shared lambda-python)"; \
		"$${python:?Install Python 3.13, or give its path as LAMBDA_PYTHON}" -m venv .venv/lambda
	.venv/lambda/bin/python $(INSTALL) -r requirements/lambda.txt
	touch $@
