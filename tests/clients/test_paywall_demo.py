"""Follows the paywall's README, over HTTP."""

import subprocess
import sys

import httpx
import pytest

from tests.support.examples import ROOT


@pytest.fixture
def person():
    command = [sys.executable, ROOT / "examples/paywall/demo.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            _, url = demo.stdout.readline().split()
            options = {"follow_redirects": True, "trust_env": False, "timeout": 60}
            with httpx.Client(base_url=url, **options) as client:
                yield client
        finally:
            demo.terminate()
    assert demo.returncode == 0


def test_a_person_signs_up_is_denied_pays_and_goes_on(person):
    def confirm(page, button):
        assert button in page.text
        assert person.post(page.url).url.path == "/"

    assert person.get("/account").status_code == 403
    assert "Notebook" in person.post("/sign-up").text
    assert [person.get("/search").status_code for _ in range(4)] == [200, 200, 200, 429]

    confirm(person.post("/buy", data={"pack": "searches_10"}), "Pay $2.00")
    assert person.get("/search").status_code == 200
    assert person.get("/account").json()["left"]["searches"] == 9

    checkout = person.post("/buy", data={"plan": "pro"})
    assert person.get("/export").status_code == 402
    confirm(checkout, "Pay $9.00")
    assert person.get("/export").status_code == 200

    confirm(person.post("/billing"), "Cancel it now")
    assert person.get("/account").json()["plan"] == "free"
