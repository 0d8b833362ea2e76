"""The fixtures that all tests share are in support/fixtures.py."""

import gc
import os

# A shell that has joined a `quotum dev` must not point the tests at it.
_OFFLINE_SETTINGS = (
    "QUOTUM_CACHE_DIR",
    "QUOTUM_CHROMIUM",
    "QUOTUM_POSTGRES_BIN",
    "QUOTUM_VALKEY_SERVER",
)
for _name in list(os.environ):
    if _name.startswith("QUOTUM_") and _name not in _OFFLINE_SETTINGS:
        del os.environ[_name]

# The tests' Postgres has no TLS, and getting ready to ask for it is much of a connection's cost.
os.environ["PGSSLMODE"] = "disable"

# uvloop starts a subprocess with a full fork, which gRPC's fork handlers crash now and then.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"


def pytest_addoption(parser):
    parser.addoption("--postgres", type=int, default=18, help="the major version to test against")


def pytest_configure(config):
    """Importing takes seconds, which the process that only hands out tests need not spend."""
    if not config.option.numprocesses or hasattr(config, "workerinput"):
        gc.disable()  # Until the tests are collected: imports leave little garbage to find.
        config.pluginmanager.import_plugin("tests.support.fixtures")
