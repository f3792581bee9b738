# `sam build` runs this. Any Python with pip will do, since only wheels for the Lambda runtime are fetched.
PYTHON ?= python3
ARCHITECTURE ?= arm64
MACHINE := $(subst arm64,aarch64,$(ARCHITECTURE))
TARGET := $(ARTIFACTS_DIR)/python

build-SharedLayer:
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --only-binary :all: \
		--python-version 3.13 --platform manylinux_2_28_$(MACHINE) --platform manylinux2014_$(MACHINE) \
		--target "$(TARGET)" -r requirements.txt
	cp -R catalog_core "$(TARGET)"
