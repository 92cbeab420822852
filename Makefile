PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PEERS := .venv-peers

.PHONY: install run test lint bench parity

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

$(PEERS)/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv --clear $(PEERS)
	$(PEERS)/bin/pip install --quiet --no-deps --requirement $<
	touch $@

bench: install $(PEERS)/.installed
	@sh scripts/need.sh pg_ctl postgresql
	@$(BIN)/python -m benchmarks.peers.throughput $(PEERS)/bin/python $(ARGS)

parity: install $(PEERS)/.installed
	@$(BIN)/python -m benchmarks.peers.parity $(PEERS)/bin/python
