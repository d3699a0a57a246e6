# Every target makes .venv and installs what it needs.
PYTHON ?= $(firstword $(foreach python,python3 python3.13 python3.12 python3.11,\
	$(shell $(python) -c 'import sys; assert sys.version_info >= (3, 11); print("$(python)")' 2>/dev/null)))
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
TORCH_FOR_CPU := $(shell grep '^torch==' constraints.txt)+cpu
DEMO := output/demo
# Without cached bytecode, every one of the tests' processes would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE
# The Blender versions that the add-on is tested on: its Python, and bpy with the numpy that this Blender ships.
BPY ?= 4.5
PYTHON_3.11 ?= python3.11
PYTHON_3.13 ?= python3.13
BPY_4.2 := $(PYTHON_3.11) bpy==4.2.23 numpy==1.24.3
BPY_4.5 := $(PYTHON_3.11) bpy==4.5.18 numpy==1.26.4
BPY_5.2 := $(PYTHON_3.13) bpy==5.2.6 numpy==2.3.4

.PHONY: motor-model workcell-model demo test test-install test-addon test-addon-all addon release scenes lint format docs clean

demo: .venv/.core
	rm -rf $(DEMO)
	$(BIN)/motorforge generate $(DEMO)/scans --count 20
	$(BIN)/motorforge info $(DEMO)/scans
	@$(MAKE) --no-print-directory .venv/.train
	$(BIN)/motorforge generate $(DEMO)/unseen --config examples/demo.toml
	$(BIN)/motorforge convert $(DEMO)/unseen $(DEMO)/unseen.ply --index 0
	$(BIN)/motorseg screws $(DEMO)/unseen.ply --picture $(DEMO)/screws.png

test: lint
	@command -v blender >/dev/null || echo "Tests that need Blender are skipped. To run them: sudo apt install blender"
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal
	@if command -v $(PYTHON_3.11) >/dev/null; then $(MAKE) --no-print-directory test-addon; \
		else echo "The add-on's tests need Python 3.11, or with Python 3.13: make test-addon BPY=5.2"; fi

addon: .venv/.core
	$(PIP) packaging
	$(BIN)/python addon/build_extension.py

release: .venv/.core
	$(PIP) packaging
	$(BIN)/python addon/build_extension.py --all

# Installs the zip into an empty profile, in an environment with nothing but bpy and pytest.
test-addon: addon .venv-bpy-$(BPY)/.ready .venv-blenderproc/.ready
	OMP_NUM_THREADS=1 .venv-bpy-$(BPY)/bin/pytest --confcutdir tests/addon tests/addon

test-addon-all:
	for version in 4.2 4.5 5.2; do $(MAKE) test-addon BPY=$$version || exit 1; done

# Use the oldest Blender at hand: every later one opens its files, but Debian 12's 3.4 crashes on those of 4.2.
scenes:
	blender --background --factory-startup --python-exit-code 1 --python blender_scenes/build.py

# Installs from a wheel and from git into new environments: make test-install PYTHONS="python3.11 python3.13"
test-install: .venv/.dev
	MOTORFORGE_TEST_PYTHONS="$(or $(PYTHONS),$(PYTHON))" $(BIN)/pytest --numprocesses 2 tests/project/test_install.py

motor-model: .venv/.train
	for part in cell wide sunken frames; do \
		$(BIN)/motorforge generate output/motor_$$part --config training/configs/motor_$$part.toml || exit 1; done
	$(BIN)/motorseg train output/motor_cell output/motor_stage_1 --add output/motor_cell --add output/motor_wide \
		--recipe training/configs/motor_recipe.toml --steps 4477
	$(BIN)/motorseg finetune output/motor_stage_1 output/motor_cell output/motor_stage_2 --add output/motor_sunken \
		--add output/motor_wide --add output/motor_cell --add output/motor_sunken \
		--recipe training/configs/motor_recipe_2.toml --steps 5306
	$(BIN)/motorseg finetune output/motor_stage_2 output/motor_frames output/motor --add output/motor_wide \
		--add output/motor_frames --add output/motor_cell --recipe training/configs/motor_recipe_3.toml --steps 855
	$(BIN)/python training/ship_model.py output/motor motor

workcell-model: .venv/.train
	$(BIN)/motorforge generate output/workcells --config training/configs/workcell.toml
	$(BIN)/motorforge generate output/workcells_2 --config training/configs/workcell_2.toml
	$(BIN)/motorseg train output/workcells output/workcell_stage_1 --steps 11000
	$(BIN)/motorseg finetune output/workcell_stage_1 output/workcells_2 output/workcell --add output/workcells \
		--add output/workcells_2 --recipe workcell --steps 3000 --learning-rate 0.003
	$(BIN)/python training/ship_model.py output/workcell workcell

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PYTHONPATH=addon $(BIN)/lint-imports --no-cache --no-logo

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

docs: .venv/.core
	$(BIN)/python docs/write_parameters.py

clean:
	rm -rf .venv .venv-blender* .venv-bpy-* dist $(DEMO)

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
	$(PIP) --no-compile --editable ".[dev,dask,las,live]"
	@$(BIN)/python -c 'import open3d' || { echo "Open3D needs: sudo apt install libgl1 libegl1 libgomp1 libusb-1.0-0"; exit 1; }
	@touch $@

.venv-bpy-%/.ready:
	$(firstword $(BPY_$*)) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile pytest $(wordlist 2,3,$(BPY_$*))
	@$(@D)/bin/python -c 'import bpy' || { echo "bpy needs: sudo apt install libgl1 libsm6 libxfixes3 libxi6 libxrender1 libxkbcommon0"; exit 1; }
	@touch $@

# The real readers of our image files.
.venv-blenderproc/.ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile blenderproc==2.8.0 pycocotools
	@touch $@
