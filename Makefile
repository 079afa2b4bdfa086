PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
PRETRAINED := .venv/pretrained

# The checks must pass with the data and without it, so they never look at it.
NO_DATA := PARTWHOLE_DATA=none PARTWHOLE_RESULTS= PATH="$(CURDIR)/$(BIN):$$PATH"

# Two workers, with one thread each. Each exercise also tries its wrong answers.
PYTEST := $(NO_DATA) PARTWHOLE_REHEARSE=1 OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2

BUILD = $(BIN)/partwhole build . $(if $(RESULTS),--results "$(RESULTS)") $(if $(PAGE),--page "$(PAGE)")

.PHONY: book data pdf test test-all lab notebooks

book: $(READY)
	$(BUILD)

data: $(READY)
	$(BIN)/partwhole data fetch caltech101
	$(BIN)/partwhole data fetch cub

# It builds the book itself, so that the pages offer the PDF.
pdf: $(READY)
	PARTWHOLE_PDF=1 $(BUILD)
	$(BIN)/python -m partwhole_book.publishing.pdf .

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(PYTEST) --dist loadfile --nbval --nbval-current-env --doctest-glob=library.md tests lib book/support/partwhole_book book/library.md $(wildcard book/*.ipynb)

test-all: test $(PRETRAINED)
	$(PYTEST) --dist loadgroup -m slow tests

lab: $(READY)
	$(BIN)/partwhole lab notebooks

notebooks: $(READY)
	$(BIN)/python tests/book/pairs.py $(CHAPTERS)

$(READY): pyproject.toml requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[test,lab,pdf]"
	touch $@

$(PRETRAINED): $(READY)
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[pretrained]"
	touch $@
