VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin/
READY := .venv/.ready

# Stages find Python through PATH.
export PATH := $(CURDIR)/$(BIN):$(PATH)

include pipeline.mk

.PHONY: setup test lint bench lock readme

setup repro quick public paper check test lint bench: $(READY)

$(READY): requirements.lock pyproject.toml .python-version
	@$(PYTHON) --version | grep -qF "Python $(VERSION)." || { echo "phytospec needs Python $(VERSION), the newest that TensorFlow has builds for; install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	@test ! -d .venv || $(BIN)python --version | grep -qF "Python $(VERSION)." || { echo ".venv has another Python than $(VERSION); delete it" >&2; exit 1; }
	@$(PYTHON) -c 'import platform, sys; (sys.platform, platform.machine()) == ("darwin", "x86_64") and sys.exit("phytospec needs TensorFlow and numba, which have no builds for Intel Macs; on Apple silicon, use an arm64 Python")'
	$(PYTHON) -m venv .venv
	$(BIN)python -m pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

test:
	$(BIN)pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint:
	$(BIN)ruff check .
	$(BIN)ruff format --check .
	$(BIN)mypy

bench:
	$(BIN)uv pip install --quiet --python $(BIN)python --constraint requirements.lock --group bench
	$(BIN)python -m benchmarks $(ARGS)

# The pooled verdicts are the first table of the summary.
readme:
	awk 'NR == FNR { if (/^\|/ && !done) table = table $$0 "\n"; else if (table) done = 1; next } \
		/<!-- end -->/ { inside = 0 } !inside; /<!-- make readme -->/ { printf "%s", table; inside = 1 }' \
		reports/README.md README.md > README.md.new
	mv README.md.new README.md

lock:
	$(BIN)uv pip compile --quiet --universal --python-version $(VERSION) --no-header --no-annotate \
		--extra dask --group dev --output-file requirements.lock pyproject.toml
