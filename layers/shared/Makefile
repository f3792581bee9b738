# `sam build` runs this. Any Python with pip will do, since only wheels for the Lambda runtime are fetched.
#
# A build never learns which Architecture will be deployed, so the layer holds the native modules of both.
# They differ in name, as do the libraries that they bundle, and Python picks its own.
PYTHON ?= python3
RUNTIME := 3.13
MACHINES := aarch64 x86_64
AWS_SERVICES := dynamodb s3 sqs
# Commands, tests, C sources, and the parts that draw text, open windows or map XML to objects.
UNUSED := bin apsw/sqlite_extra_binaries apsw/tests ada_url/*.cpp ada_url/*.h \
	lxml/includes lxml/isoschematron lxml/objectify.* lxml/html/diff.* lxml/html/_difflib.* \
	PIL/_imagingft.* PIL/_imagingtk.* \
	pillow.libs/libfreetype* pillow.libs/libharfbuzz* pillow.libs/libbrotli* pillow.libs/libpng*
TARGET := $(ARTIFACTS_DIR)/python

# Only the runtime's own version makes bytecode that the runtime reads. pyenv hides those that are not selected.
LAMBDA_PYTHON ?= $(shell PYENV_VERSION=$(RUNTIME) python$(RUNTIME) -c 'import sys; print(sys.executable)' 2>/dev/null)

.PHONY: build-SharedLayer lambda-python $(MACHINES)

build-SharedLayer: $(MACHINES)
	cp -R catalog_core "$(TARGET)"
	cd "$(TARGET)" && rm -rf $(UNUSED)
	find "$(TARGET)/botocore/data" -mindepth 1 -maxdepth 1 -type d $(AWS_SERVICES:%=! -name %) -exec rm -r {} +
	find "$(TARGET)" -name __pycache__ -prune -exec rm -r {} +
ifneq ($(LAMBDA_PYTHON),)
	"$(LAMBDA_PYTHON)" -m compileall -q -f --invalidation-mode unchecked-hash -d /opt/python "$(TARGET)"
else
	@echo "No python$(RUNTIME) was found, so the layer has no bytecode, and cold starts will be slower."
endif

$(MACHINES):
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --only-binary :all: \
		--implementation cp --python-version $(RUNTIME) --platform manylinux_2_28_$@ --platform manylinux2014_$@ \
		--target "$(TARGET).$@" -r requirements.txt
	find "$(TARGET).$@" -name '*.abi3.so' \
		-exec sh -c 'mv "$$0" "$${0%.abi3.so}.cpython-$(subst .,,$(RUNTIME))-$@-linux-gnu.so"' {} \;
	mkdir -p "$(TARGET)"
	cp -R "$(TARGET).$@/." "$(TARGET)"
	rm -r "$(TARGET).$@"

lambda-python:
	@echo "$(LAMBDA_PYTHON)"
