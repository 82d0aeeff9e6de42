PYTHON ?= python3
VENV ?= .venv
LOWEST = $(VENV)-lowest
EXTRAS = arrays dask dvc geo stats
# Without bytecode, each process of the tests may have to compile all that it imports.
UV_INSTALL = $(VENV)/bin/uv pip install --quiet --compile-bytecode
COMPILE = python -m compileall -q src
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test lowest bench generated

demo: $(VENV)/.installed
	@sh examples/demo.sh

test: $(VENV)/.dev
	ruff check .
	ruff format --check .
	mypy
	lint-imports
	$(COMPILE)
	pytest -n auto --dist worksteal

# The tests again, with each dependency and extra at the lowest version that pyproject.toml allows.
lowest: $(VENV)/.dev
	uv venv --quiet --clear --seed --python $(VENV) $(LOWEST)
	uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --no-deps \
		$(addprefix --extra ,$(EXTRAS)) --output-file $(LOWEST)/bounds.txt pyproject.toml
	$(UV_INSTALL) --python $(LOWEST) --constraints $(LOWEST)/bounds.txt --editable '.[dev]'
	$(COMPILE)
	$(LOWEST)/bin/pytest -n auto --dist worksteal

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

# uv is far quicker than pip, which remains for a package index that only pip's config names.
$(VENV)/.dev: pyproject.toml | $(VENV)/pyvenv.cfg
	$(VENV)/bin/python -m pip install --quiet uv
	$(UV_INSTALL) --python $(VENV) --editable '.[dev]' || \
		$(VENV)/bin/python -m pip install --quiet --editable '.[dev]'
	@touch $(VENV)/.installed $@
