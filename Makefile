PYTHON ?= python3
BIN := .venv/bin
# Marks of the two installs: every tool, or only what running needs.
INSTALLED := .venv/installed
RUNNABLE := .venv/runnable

# Left out of `make test`, so that it stays under five minutes. `make test-slow` runs them.
SLOW := $(addprefix tests/, \
	admin/audit/test_report.py \
	admin/simulation \
	base/sweeps/test_schedule.py \
	billing/gateways/test_any_order.py \
	billing/gateways/test_manuals.py \
	billing/orders/test_any_sweeps.py \
	billing/settlement/test_buying_histories.py \
	billing/settlement/test_console.py \
	billing/settlement/test_faults.py \
	cli \
	clients/test_manual.py \
	clients/test_node.py \
	clients/test_paywall_demo.py \
	clients/test_pytest_plugin.py \
	clients/test_replicas.py \
	delivery/mail/test_letters.py \
	delivery/webhooks/test_manuals.py \
	dev \
	docs/test_examples.py \
	docs/test_guides.py \
	faults \
	fuzz \
	model \
	neighbours \
	pricing/test_a_month.py \
	releases/test_dev_folder.py \
	releases/test_old_client.py \
	releases/test_revisions.py \
	rpc/test_openapi.py \
	rpc/test_other_clients.py \
	web/console/test_acting_in_a_browser.py \
	web/console/test_in_a_browser.py \
	web/console/test_reading_in_a_browser.py \
	docs/test_tutorial.py web/console/test_tenant_page.py \
	web/widgets)
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 4 --dist worksteal

.PHONY: dev paywall test test-slow test-deploy test-go drills fuzz lint format stubs diagram bench release lock

dev: $(or $(wildcard $(INSTALLED)),$(RUNNABLE))
	@$(BIN)/quotum dev $(ARGS)

paywall: $(INSTALLED)
	$(BIN)/python examples/paywall/demo.py

test: $(INSTALLED)
	@$(PYTEST) $(SLOW:%=--ignore=%) $(ARGS)

test-slow: $(INSTALLED)
	@$(PYTEST) $(SLOW) $(ARGS)

test-deploy: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile tests/deploy $(ARGS)

test-go: $(INSTALLED)
	$(BIN)/pytest tests/go $(ARGS)

drills: $(INSTALLED)
	$(BIN)/python -m tests.drills $(ARGS)

fuzz: $(INSTALLED)
	$(BIN)/python -m tests.fuzz $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/buf format --write

stubs: $(INSTALLED)
	$(BIN)/python scripts/generate_stubs.py
	$(BIN)/python scripts/generate_sync_client.py

.PHONY: docs docs-serve
docs: $(INSTALLED)
	$(BIN)/mkdocs build

docs-serve: $(INSTALLED)
	$(BIN)/mkdocs serve $(ARGS)

diagram: $(INSTALLED)
	$(BIN)/python scripts/draw_transitions.py
	$(BIN)/python scripts/draw_benchmark.py

bench: $(INSTALLED)
	$(BIN)/python -m tests.bench $(ARGS)

release: $(INSTALLED)
	$(BIN)/python -m scripts.record_release $(ARGS)

lock:
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

PIP_INSTALL := install --quiet --disable-pip-version-check --constraint requirements.lock
OWN_PIP := $(BIN)/python -m ensurepip > /dev/null && $(BIN)/python -m pip $(PIP_INSTALL)

# uv is several times faster than pip, but does not read pip's settings, such as a private index.
# So pip takes over if uv fails. An outer pip saves the seconds that setting one up would take.
define install
	@test -x $(BIN)/python || $(PYTHON) -m venv --without-pip .venv
	@test -x $(BIN)/uv || $(PYTHON) -m pip --python .venv $(PIP_INSTALL) uv 2> /dev/null \
		|| { $(OWN_PIP) uv; }
	@$(BIN)/uv pip install --quiet --python .venv --constraint requirements.lock pip $(1) $(2) \
		|| { echo "Trying again with pip."; $(OWN_PIP) $(1); }
endef

$(RUNNABLE): pyproject.toml requirements.lock
	@echo "Installing Quotum into .venv"
	$(call install,-e .)
	@$(BIN)/uv pip uninstall --quiet --python .venv uv
	@touch $@

$(INSTALLED): pyproject.toml requirements.lock
	@echo "Installing Quotum and its development tools into .venv"
	$(call install,-r requirements.lock -e .,--compile-bytecode)
	@touch $@
