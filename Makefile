PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install run test lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt scripts/install.sh
	$(PYTHON) -m venv .venv
	sh scripts/install.sh $(BIN)/python --editable '.[local,dev]'
	touch $@

run: install
	$(BIN)/answer-judge serve $(ARGS)

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
