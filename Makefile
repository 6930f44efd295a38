PYTHON ?= python3
BIN := .venv/bin
# PyPI's torch for Linux brings gigabytes of CUDA; TORCH_INDEX=https://download.pytorch.org/whl/cpu avoids them.
TORCH := torch==2.13.0
TORCH_INDEX ?=

# The add-on is tested in an environment of its own, which like Blender has neither torch nor IfcOpenShell.
BPY ?= $(shell $(PYTHON) -c 'import sys; print("bpy==4.5.*" if sys.version_info < (3, 12) else "bpy==5.2.*")')

.PHONY: demo test test-backend test-addon lint

demo: .venv/ready
	mkdir -p out
	$(BIN)/roomwright furnish assets/example-house.ifc -o out/example-house.ifc \
		--report out/example-house.html --schedule out/example-house.csv
	$(BIN)/roomwright scan assets/example-scan.laz -o out/example-scan.ifc

test: test-backend test-addon

test-backend: .venv/ready
	$(BIN)/pytest

test-addon: .venv/ready .venv-bpy/ready
	.venv-bpy/bin/pytest tests/addon

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) $(TORCH)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv-bpy/ready:
	$(PYTHON) -m venv .venv-bpy
	.venv-bpy/bin/pip install --quiet '$(BPY)' pytest
	touch $@
