PYTHON ?= python3
BIN := .venv/bin
# PyPI's torch for Linux brings gigabytes of CUDA; TORCH_INDEX=https://download.pytorch.org/whl/cpu avoids them.
TORCH := torch==2.13.0
TORCH_INDEX ?=
INSTALL_TORCH = install --quiet $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) $(TORCH)

# The add-on is tested in an environment of its own, which like Blender has neither torch nor IfcOpenShell.
# PyPI has each bpy for one version of Python.
VERSION := $(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])')
BPY_3.11 := bpy==4.5.*
BPY_3.13 := bpy==5.2.*
BPY ?= $(BPY_$(VERSION))

.PHONY: demo test test-backend test-addon test-wheel lint

demo: .venv/ready
	mkdir -p out
	$(BIN)/roomwright furnish assets/example-house.ifc -o out/example-house.ifc \
		--report out/example-house.html --schedule out/example-house.csv
	$(BIN)/roomwright scan assets/example-scan.laz -o out/example-scan.ifc

test: test-backend test-addon test-wheel

test-backend: .venv/ready
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

ifeq ($(BPY),)
test-addon:
	@echo "The add-on's tests are skipped: PyPI has bpy for Python 3.11 and 3.13, and this is $(VERSION)."
else
test-addon: .venv/ready .venv-bpy/ready
	.venv-bpy/bin/pytest --numprocesses 2 tests/addon
endif

# Outside the checkout, in an environment that holds only what the wheel asks for.
test-wheel: .venv/ready
	set -e; folder=$$(mktemp -d); trap 'rm -rf "$$folder"' EXIT; \
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir "$$folder" .; \
	$(PYTHON) -m venv "$$folder/env"; \
	"$$folder/env/bin/pip" $(INSTALL_TORCH) --no-compile; \
	"$$folder/env/bin/pip" install --quiet --no-compile "$$folder"/*.whl; \
	mkdir "$$folder/work"; cd "$$folder/work"; ../env/bin/python "$(CURDIR)/tests/installed.py"

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip $(INSTALL_TORCH)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv-bpy/ready: Makefile
	$(PYTHON) -m venv .venv-bpy
	.venv-bpy/bin/pip install --quiet '$(BPY)' pytest pytest-xdist
	touch $@
