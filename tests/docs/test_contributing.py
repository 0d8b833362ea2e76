import re
import subprocess

from tests.support.examples import ROOT


def test_the_worked_change_still_applies_to_the_source():
    page = (ROOT / "CONTRIBUTING.md").read_text()
    patch = "".join(re.findall(r"^```diff\n(.*?)^```", page, re.DOTALL | re.MULTILINE))

    subprocess.run(["git", "apply", "--check"], input=patch, text=True, cwd=ROOT, check=True)
