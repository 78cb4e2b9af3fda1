PYTHON ?= python3
DATABASE ?= sqlite
BIN := .venv/bin

# Tests never download, so the pretrained models are fetched into the checkout first.
CHECKOUT_STATE := PLACEMUSIC_DATA_DIR=.cache/data PLACEMUSIC_MODEL_DIR=$${PLACEMUSIC_MODEL_DIR:-.cache/models}

.PHONY: run install models test lint bench translations requirements

run: install
	@exec $(BIN)/python manage.py serve --demo $(ARGS)

install: .venv/requirements.txt

models: .venv/requirements-dev.txt
	-$(CHECKOUT_STATE) $(BIN)/python manage.py fetch_models

test: models
	PLACEMUSIC_TEST_DATABASE=$(DATABASE) $(BIN)/pytest --numprocesses=auto --dist=worksteal $(ARGS)

lint: .venv/requirements-dev.txt
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(CHECKOUT_STATE) $(BIN)/mypy
	$(BIN)/lint-imports
	$(CHECKOUT_STATE) $(BIN)/python manage.py makemigrations --check --dry-run

bench: models
	$(CHECKOUT_STATE) $(BIN)/python -m benchmarks $(ARGS)

translations: install
	$(CHECKOUT_STATE) $(BIN)/python manage.py update_catalogues placemusic/locale/*.po

# Pins pyproject.toml's dependencies, for every platform. Needs uv.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
requirements:
	$(COMPILE) --extra demo -o requirements.txt
	$(COMPILE) --all-extras --constraint requirements.txt -o requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# The copy records what was installed, so that a changed pin installs again.
.venv/%.txt: %.txt | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check -r $<
	cp $< $@
