"""Runs the code of the last release, from this repository's history."""

import os
import subprocess

from tests.support.examples import ROOT

LAST_RELEASE, LAST_RELEASE_COMMIT = "0.1.0", "01dfcba"


def checked_out(commit, folder):
    """Returns the variable under which `quotum` runs that commit's code."""
    roots = ("service", "jobs", "clients/python")
    archive = subprocess.check_output(["git", "archive", commit, *roots], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return {"PYTHONPATH": os.pathsep.join(str(folder / each) for each in roots)}
