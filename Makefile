PYTHON ?= python3
BIN := .venv/bin
# PyPI's torch for Linux brings gigabytes of CUDA; TORCH_INDEX=https://download.pytorch.org/whl/cpu avoids them.
TORCH := torch==2.13.0
TORCH_INDEX ?=

.PHONY: demo test lint

demo: .venv/ready
	mkdir -p out
	$(BIN)/roomwright furnish assets/example-house.ifc -o out/example-house.ifc \
		--report out/example-house.html --schedule out/example-house.csv

test: .venv/ready
	$(BIN)/pytest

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
