# Every target makes .venv and installs what it needs.
PYTHON ?= $(firstword $(foreach python,python3 python3.13 python3.12 python3.11,\
	$(shell $(python) -c 'import sys; assert sys.version_info >= (3, 11); print("$(python)")' 2>/dev/null)))
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt
TORCH_FOR_CPU := $(shell grep '^torch==' constraints.txt)+cpu
DEMO := output/demo

.PHONY: demo test test-install lint format docs clean

demo: .venv/.core
	rm -rf $(DEMO)
	$(BIN)/motorforge generate $(DEMO)/scans --count 20
	$(BIN)/motorforge info $(DEMO)/scans
	@$(MAKE) --no-print-directory .venv/.train
	$(BIN)/motorforge generate $(DEMO)/unseen --count 1 --seed 2718281828
	$(BIN)/motorforge convert $(DEMO)/unseen $(DEMO)/unseen.ply --index 0
	$(BIN)/motorseg screws $(DEMO)/unseen.ply --picture $(DEMO)/screws.png

test: lint
	@command -v blender >/dev/null || echo "Tests that need Blender are skipped. To run them: sudo apt install blender"
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

# Installs from a wheel and from git into new environments: make test-install PYTHONS="python3.11 python3.13"
test-install: .venv/.dev
	MOTORFORGE_TEST_PYTHONS="$(or $(PYTHONS),$(PYTHON))" $(BIN)/pytest --numprocesses 2 tests/project/test_install.py

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

docs: .venv/.core
	$(BIN)/python docs/write_parameters.py

clean:
	rm -rf .venv .venv-blender-* dist $(DEMO)

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "MotorForge needs Python 3.11 or later: make PYTHON=/path/to/python"; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { echo "Python's venv is missing: sudo apt install python3-venv"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	@touch $@

# On Linux, plain torch brings gigabytes of CUDA. A torch that is installed already is kept.
.venv/.train: .venv/.core
	@$(BIN)/python -m pip show torch >/dev/null 2>&1 || test "$$(uname)" != Linux \
		|| $(PIP) "$(TORCH_FOR_CPU)" 2>/dev/null \
		|| $(PIP) --no-deps "$(TORCH_FOR_CPU)" --index-url https://download.pytorch.org/whl/cpu \
		|| echo "No CPU build of torch was found, so the ordinary one is installed."
	$(PIP) --editable ".[train]"
	@touch $@

.venv/.dev: .venv/.train
	$(PIP) --editable ".[dev,dask,las]"
	@$(BIN)/python -c 'import open3d' || { echo "Open3D needs: sudo apt install libgl1 libegl1 libgomp1 libusb-1.0-0"; exit 1; }
	@touch $@
