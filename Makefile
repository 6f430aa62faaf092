PYTHON ?= python3
BIN := .venv/bin
RUN := .ci/isolate

.PHONY: test lint demo

test: .venv/ready
	$(RUN) pytest -q -n auto

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv/ready
	@$(RUN) python examples/demo.py

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
