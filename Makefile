PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test bench generated

demo: $(VENV)/.installed
	@sh examples/demo.sh

test: $(VENV)/.dev
	ruff check .
	ruff format --check .
	mypy
	lint-imports
	pytest -n auto

bench: $(VENV)/.dev
	python benchmarks/run.py $(CASES)

# Man pages, hook scripts and the vectors' expected output. Read the diff before committing.
generated: $(VENV)/.dev
	python scripts/generated.py

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(VENV)/bin/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(VENV)/pyvenv.cfg
	$(VENV)/bin/python -m pip install --quiet --editable '.[dev]'
	@touch $(VENV)/.installed $@
