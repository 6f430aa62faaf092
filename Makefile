PYTHON ?= python3
BIN := .venv/bin
RUN := .ci/isolate

.PHONY: bench test browser e2e lint docs demo

test: .venv/ready
	$(RUN) pytest -q -n auto --ignore tests/e2e --ignore tests/browser

# The console in a real browser. Needs chromium on PATH.
browser: .venv/ready
	$(RUN) pytest -q -n auto tests/browser

# The real agents against a mock model. Needs npm, and pwsh or micromamba.
e2e: .venv/ready tests/e2e/node_modules/ready $(if $(shell command -v pwsh),,.venv/pwsh/ready)
	$(RUN) pytest -q -n auto tests/e2e

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/reference.py --check

docs: .venv/ready
	$(BIN)/python scripts/reference.py

demo: .venv/ready
	@$(RUN) python examples/demo.py

# Times the wheel, in an environment whose Python starts with nothing extra. `make bench ROWS=hook` runs some rows.
bench: .venv/ready
	@set -e; venv=$$(mktemp -d); trap 'rm -rf "$$venv"' EXIT; \
	$(PYTHON) -m venv --without-pip "$$venv"; \
	$(BIN)/pip --python "$$venv/bin/python" install --quiet --compile . >&2; \
	$(RUN) python -m bench.speed "$$venv" '$(value ROWS)'

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv/pwsh/ready: | .venv/ready
	@command -v micromamba >/dev/null || { echo 'Install PowerShell (pwsh), or micromamba to fetch it.' >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/pwsh" --channel conda-forge powershell
	touch $@

tests/e2e/node_modules/ready: tests/e2e/package.json
	cd tests/e2e && npm install --no-package-lock --no-audit --no-fund --loglevel=error
	touch $@
