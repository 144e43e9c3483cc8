ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN = $(VENV)/Scripts
else
PYTHON ?= python3
BIN = $(VENV)/bin
endif
VENV ?= .venv
FOR_STUDENTS := $(VENV)/.for-students
FOR_TESTS := $(VENV)/.for-tests
# Jupyter looks for extensions in the environment, so it does not find nbgrader's in this directory.
PEERS := $(VENV)/peers
WITH_PEERS := PATH="$(abspath $(PEERS))/bin:$$PATH" PYTHONPATH="$(abspath $(PEERS))"
# Each test process has a core, so more BLAS threads would only spin.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadscope --no-loadscope-reorder --nbval --nbval-current-env tests notebooks
COMPILE = $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header

# uv is several times as fast as pip, but only pip knows of a mirror or a proxy in pip's settings.
install = $(BIN)/uv pip install --python $(VENV) $(1) || { $(PIP) install $(1); }
PIP = $(BIN)/python -m ensurepip > /dev/null && $(BIN)/python -m pip
GET_UV := install --quiet --no-cache-dir --disable-pip-version-check -c requirements.txt uv
# Unlike pip, uv leaves each module to be compiled when it is first used. That must then be kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab practice lint test check refresh html bench environment pins

lab: $(FOR_STUDENTS)
	$(BIN)/coursework start

practice: $(FOR_STUDENTS)
	$(BIN)/coursework start --practice

lint: $(FOR_TESTS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check: lint
	$(PYTEST) -m "not slow"

test: lint
	$(WITH_PEERS) $(PYTEST)

refresh: $(FOR_STUDENTS)
	$(BIN)/python -m coursework.refresh

html: $(FOR_STUDENTS)
	$(BIN)/coursework export --out site

bench: $(FOR_TESTS)
	$(BIN)/python -m tests.benchmarks.algorithms
	$(BIN)/python -m tests.benchmarks.interfaces

environment: $(FOR_TESTS)

pins:
	$(COMPILE) pyproject.toml --all-extras $(UPGRADE) -o requirements.txt > /dev/null
	$(COMPILE) --group peers -c requirements.txt | awk -F== 'NR == FNR { pinned[$$1]; next } !($$1 in pinned)' requirements.txt - > requirements-peers.txt

# Borrowing Python's own pip, if it has one, saves the seconds that a new one takes to set up.
# What a kernel imports is compiled in the background, while JupyterLab starts. Only matplotlib's
# font cache is waited for, so that no notebook announces it later.
$(FOR_STUDENTS): requirements.txt pyproject.toml
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('Python 3.11 or later is needed; try make PYTHON=python3.12')"
	@echo "[1/3] Making an environment in $(VENV)"
	@$(PYTHON) -m venv --without-pip $(VENV)
	@$(PYTHON) -m pip --python $(VENV) $(GET_UV) 2> /dev/null || { $(PIP) $(GET_UV); }
	@echo "[2/3] Installing JupyterLab and the libraries"
	@$(call install,--cache-dir $(VENV)/downloads -c requirements.txt pip -e ".[matlab]")
	@rm -rf $(VENV)/downloads
	@echo "[3/3] Preparing the first run"
	@$(BIN)/python -c "import ipykernel.kernelapp, helpers.teaching" > /dev/null 2>&1 &
	@$(BIN)/python -c "import matplotlib.font_manager"
	@touch $@

$(FOR_TESTS): $(FOR_STUDENTS) requirements-peers.txt
	@echo "Installing the test tools"
	@$(call install,-r requirements.txt)
	@rm -rf $(PEERS)
	@$(call install,--no-deps --target $(PEERS) -r requirements-peers.txt)
	@touch $@
