PYTHON ?= python3
SHARED ?= ../shared

BIN := $(CURDIR)/.venv/bin
READY := .venv/.ready
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command 'make lock' $(UPGRADE)
export PATH := $(BIN):$(PATH)

.PHONY: preview test unit lint e2e conformance sandbox docs bench lock

preview: $(READY) ## What the stack creates, with no account
	@$(BIN)/foxctl preview

test: $(READY) ## Lint, types and every test that needs no Go, side by side
	@$(MAKE) --no-print-directory -j2 lint unit

unit: $(READY)
	$(BIN)/pytest -q -n auto tests/unit

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	find .ci components foxctl images tests -type f \( -name '*.sh' -o -path .ci/run \) -exec $(BIN)/shellcheck -x -P SCRIPTDIR {} +

e2e: $(READY) ## The real Pulumi engine, control plane and pod scripts
	$(BIN)/foxctl sandbox install --argo
	$(BIN)/python -m tests.support.operators.programs
	$(BIN)/pytest -q -n 2 --dist loadfile --durations 15 tests/e2e

conformance: $(READY) ## Against third-party data in SHARED
	SHARED=$(SHARED) $(BIN)/pytest -q tests/conformance

sandbox: $(READY) ## A real `pulumi up` against a control plane on this machine
	@$(BIN)/foxctl sandbox up

docs: $(READY) ## Rewrites the pages that come from the code
	$(BIN)/python -m tools.generate

bench: $(READY) ## The figures of docs/reference/performance.md
	$(BIN)/python -m benchmarks

lock: $(READY) ## Pins what pyproject.toml asks for. Pins stay, unless UPGRADE=--upgrade or UPGRADE='-P NAME'
	$(LOCK) pyproject.toml --all-extras -o requirements-dev.txt
	$(LOCK) pyproject.toml -c requirements-dev.txt -o requirements.txt
	$(LOCK) --group checkov -o benchmarks/pins/checkov.txt
	$(BIN)/python -m tools.lock_conda $(UPGRADE)
	@$(MAKE) --no-print-directory $(READY)

$(READY): requirements-dev.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	@echo "Setting up .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check -c requirements-dev.txt uv
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements-dev.txt --no-deps --editable .
	@touch $@
