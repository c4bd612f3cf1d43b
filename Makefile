PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test lint bench

check: .venv/.main
	$(BIN)/verify check

test: .venv/.main-test
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.main-test-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# ONLY picks some of the benchmarks, as in: make bench ONLY="deciding burdens"
bench: .venv/.main-test
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.main: EXTRAS :=
.venv/.main-test: EXTRAS := [test]
.venv/.main-test-lint: EXTRAS := [test,lint]
.venv/.main .venv/.main-test .venv/.main-test-lint: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(EXTRAS)"
	@touch $@
