BIN := .venv/bin
SCRIPTS := deploy/scripts
NPM := npm --prefix frontend
DASHBOARD := backend/diskscape/static/index.html
DASHBOARD_SOURCES := $(shell find frontend -path frontend/node_modules -prune -o -type f -not -name '*.tsbuildinfo' -print)
SIDE_BY_SIDE := --no-print-directory --jobs 3 --output-sync
# Each file stays with one worker, for its shared fixtures, and in the order that tests/conftest.py gives.
# The folders of tests may be in memory, so only those of failed tests are kept.
PYTEST := $(BIN)/pytest -q --numprocesses 3 --dist loadfile --no-loadscope-reorder \
	--override-ini tmp_path_retention_policy=failed
# The agent forks for each thing that it reads, which costs several times as much in a process that holds the server.
AGENT_TESTS := $(BIN)/pytest -q --noconftest --disable-plugin-autoload -p tests.support.loopback tests/diskscape_agent
WITHOUT_SERVER := tests/test_docs.py tests/fuzz tests/diskscape/core tests/diskscape/cli \
	--ignore tests/diskscape/cli/test_serve.py --ignore tests/diskscape/cli/test_golive.py
COMPILE := uv pip compile --quiet --universal --generate-hashes --no-header --python-version 3.11 pyproject.toml

export PYTHON ?= $(shell command -v python3.11 || echo python3)

.PHONY: help demo run setup test quick bench fuzz screenshots lint wheel docs lock tools
.PHONY: test-dashboard test-tools lint-python lint-dashboard
.DELETE_ON_ERROR:

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.* ## /\1\t/p' Makefile

demo: setup ## Serve the example landscape; takes ARGS="--port 9000"
	@$(BIN)/diskscape demo $(ARGS)

run: setup ## Serve an installation for real hosts; takes ARGS too
	@$(BIN)/diskscape serve $(ARGS)

setup: .venv/.installed $(DASHBOARD) ## Install the locked dependencies and build the dashboard
	@# Where PYTHONDONTWRITEBYTECODE is set, every process would otherwise compile the source again.
	@$(BIN)/python -m compileall -q backend migrations

test: ## Set up, then lint, check types and run every test
	@$(SCRIPTS)/install-test-packages
	@$(MAKE) $(SIDE_BY_SIDE) lint test-dashboard test-tools
	@# These mostly wait, so they run beside the rest.
	@($(AGENT_TESTS) && $(SCRIPTS)/test-agent-on-python36) & \
		$(PYTEST) --databases-take-turns --ignore tests/diskscape_agent; failed=$$?; wait $$! && exit $$failed

quick: ## Lint, check types and run the tests that need no server
	@$(SCRIPTS)/install-test-packages
	@$(MAKE) $(SIDE_BY_SIDE) lint test-dashboard
	@$(AGENT_TESTS) & $(PYTEST) $(WITHOUT_SERVER); failed=$$?; wait $$! && exit $$failed

test-dashboard: setup
	$(NPM) run --silent test

test-tools: setup
	@$(SCRIPTS)/install-oidc-provider
	@$(SCRIPTS)/install-validators

bench: setup ## Measure the performance targets; takes ARGS
	@$(SCRIPTS)/install-bench-packages
	$(BIN)/python -m tests.benchmarks $(ARGS)

fuzz: setup ## Fuzz the parsers and the API at length; takes ARGS for the parsers' fuzzer
	@$(SCRIPTS)/install-test-packages
	@$(SCRIPTS)/fuzz $(ARGS)

screenshots: setup ## Renew the pictures in docs/images
	@$(SCRIPTS)/install-test-packages
	$(BIN)/python -m tests.browser.screenshots

lint: lint-python lint-dashboard ## Lint and check types

lint-python: setup
	$(BIN)/ruff check --quiet
	$(BIN)/ruff format --check --quiet
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

lint-dashboard: setup
	$(NPM) run --silent lint
	$(NPM) run --silent typecheck
	$(NPM) run --silent api:check

wheel: .venv/.installed ## Build the wheel, with the dashboard, in dist/
	$(BIN)/python -m build --wheel --no-isolation

docs: setup ## Write docs/rules.md from the rule files
	$(BIN)/diskscape rules --format markdown > docs/rules.md

lock: ## Lock the Python dependencies again; needs uv
	$(COMPILE) -o requirements.lock
	$(COMPILE) --extra dev -c requirements.lock -o requirements-dev.lock

tools:
	@$(SCRIPTS)/require-tools

.venv/.installed: requirements-dev.lock pyproject.toml | tools
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --require-hashes -r requirements-dev.lock
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	@touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json | tools
	$(NPM) ci --no-audit --no-fund

$(DASHBOARD): frontend/node_modules/.package-lock.json $(DASHBOARD_SOURCES)
	$(NPM) run --silent build
