BIN := .venv/bin
READY := .venv/ready
PRETRAINED := .venv/pretrained

# .venv keeps its Python once an install has succeeded, unless PYTHON names another.
VENV_VERSION := $(shell $(BIN)/python -VV 2>/dev/null)
PYTHON ?= $(if $(and $(VENV_VERSION),$(wildcard $(READY))),$(BIN)/python,python3)
ifneq ($(VENV_VERSION),$(shell $(PYTHON) -VV 2>/dev/null))
.PHONY: $(READY)
REMOVE_VENV := rm -rf .venv
endif

# The checks must pass with the data and without it, so they never look at it.
NO_DATA := PARTWHOLE_DATA=none PARTWHOLE_RESULTS= PATH="$(CURDIR)/$(BIN):$$PATH"

# Two workers, with one thread each. Each exercise also tries its wrong answers.
PYTEST := $(NO_DATA) PARTWHOLE_REHEARSE="$(CURDIR)/tests/book/answers" OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2

BUILD = $(BIN)/partwhole build . $(if $(RESULTS),--results "$(RESULTS)") $(if $(PAGE),--page "$(PAGE)")

.PHONY: book data pdf lint test-fast test test-all lab notebooks canaries

book: $(READY)
	$(BUILD)

data: $(READY)
	$(BIN)/partwhole data fetch caltech101
	$(BIN)/partwhole data fetch cub

# It builds the book itself, so that the pages offer the PDF.
pdf: $(READY)
	PARTWHOLE_PDF=1 $(BUILD)
	$(BIN)/python -m partwhole_book.publishing.pdf .

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache

# The library's stages and its stored models: no training, no command and no notebook.
test-fast: lint
	$(PYTEST) --dist loadfile @tests/fast.txt

test: lint
	$(BIN)/mypy
	$(PYTEST) --dist loadfile --nbval --nbval-current-env --doctest-glob=library.md tests lib book/support/partwhole_book book/library.md $(wildcard book/*.ipynb)

test-all: test $(PRETRAINED)
	$(PYTEST) --dist loadgroup -m slow tests

lab: $(READY)
	$(BIN)/partwhole lab notebooks

notebooks: $(READY)
	$(BIN)/python tests/book/pairs.py $(CHAPTERS)

canaries: $(READY)
	$(BIN)/python tests/canaries.py

$(READY): pyproject.toml requirements.txt constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "$(PYTHON) is not Python 3.11 or later. Name one: make PYTHON=python3.11" >&2; exit 1; }
	$(REMOVE_VENV)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[test,lab,pdf]"
	touch $@

$(PRETRAINED): $(READY)
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[pretrained]"
	touch $@
