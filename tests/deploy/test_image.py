"""Follows the Dockerfile's build stage with no engine: in folders, from a new Python."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.deploy.chart import LEAST, Release
from tests.deploy.kubelet import translator
from tests.support.examples import ROOT

STEPS = re.findall(r"^([A-Z]+) (.*)", (ROOT / "deploy/Dockerfile").read_text(), re.MULTILINE)
_, LAST_FROM = (index for index, (verb, _) in enumerate(STEPS) if verb == "FROM")
BUILD, FINAL = STEPS[:LAST_FROM], dict(STEPS[LAST_FROM:])
COPIES = [words.split() for verb, words in BUILD if verb == "COPY"]


def tracked(*paths):
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *paths]
    listed = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")[:-1]
    return [Path(name) for name in listed if os.path.lexists(ROOT / name)]


def copy(sources, target):
    """As COPY does: a folder's contents, and links as links."""
    for source in sources:
        for file in tracked(source):
            to = target / (file.relative_to(source) if (ROOT / source).is_dir() else file.name)
            to.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, to, follow_symlinks=False)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that the last stage takes. ENV is left out: it only makes the build slower."""
    base, work, built = map(tmp_path_factory.mktemp, ("base", "work", "built"))
    subprocess.run([sys.executable, "-m", "venv", base], check=True)
    env = {**os.environ, "PATH": f"{base}/bin:{os.environ['PATH']}", "UV_PYTHON_DOWNLOADS": "never"}
    _, source, target = FINAL["COPY"].split()
    assert source == target, "A virtual environment cannot be moved."
    local = translator({source: built})
    for verb, words in BUILD:
        if verb == "COPY":
            *sources, folder = words.split()
            copy(sources, work / folder)
        elif verb == "RUN":
            subprocess.run(local(words), shell=True, cwd=work, env=env, check=True)
    shutil.rmtree(work)
    return built


def test_the_build_installs_every_file_of_the_packages(installed):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    [packages] = installed.glob("lib/*/site-packages")

    for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        for file in tracked(package):
            built = packages / file.relative_to(Path(package).parent)
            assert built.read_bytes() == (ROOT / file).read_bytes(), file


def test_the_build_installs_locked_versions_and_no_tools(installed):
    locked = set(re.findall(r"^\S+", (ROOT / "requirements.lock").read_text(), re.MULTILINE))

    found = {
        re.sub("[_.]", "-", name.lower()): version
        for name, version in (each.stem.split("-") for each in installed.rglob("*.dist-info"))
    }

    assert found.pop("quotum")
    assert {f"{name}=={version}" for name, version in found.items()} <= locked
    assert not {"pytest", "uv", "pip", "py-rattler"} & set(found)


def test_the_images_own_command_runs_and_asks_for_its_settings(installed, tmp_path):
    local = translator({"/opt/quotum": installed, "$PATH": os.defpath})
    env = dict(local(each).split("=") for each in FINAL["ENV"].split())
    command = json.loads(FINAL["ENTRYPOINT"]) + json.loads(FINAL["CMD"])

    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 1
    assert "QUOTUM_" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_context_holds_what_is_copied_and_nothing_else():
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    rules = [line for line in lines if not line.startswith("#")]

    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == {
        source for *sources, _ in COPIES for source in sources
    }


def test_the_image_runs_as_the_charts_user_on_the_python_that_built_it():
    context = Release(LEAST).pods["quotum-server"]["spec"]["securityContext"]

    assert FINAL["USER"] == "{runAsUser}:{runAsGroup}".format(**context)
    assert context["runAsUser"] != 0
    assert BUILD[0] == ("FROM", f"{FINAL['FROM']} AS build")
