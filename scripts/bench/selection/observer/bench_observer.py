"""Writes which tests a peer or the plain suite ran, and which failed, to $BENCH_OBSERVED."""

import json
import os

import pytest

FILE = os.environ["BENCH_OBSERVED"]
RAN: set[str] = set()
FAILED: set[str] = set()
BROKEN: set[str] = set()


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    RAN.add(report.nodeid)
    if report.failed:
        FAILED.add(report.nodeid)


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        BROKEN.add(report.nodeid)


def pytest_sessionfinish() -> None:
    with open(FILE, "w") as file:
        json.dump({"ran": list(RAN), "tests": list(FAILED), "collectors": list(BROKEN)}, file)
