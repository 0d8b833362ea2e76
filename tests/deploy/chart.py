"""Renders the Helm chart, and finds things in what it rendered."""

import subprocess

import yaml

from tests.support.examples import ROOT, example
from tests.support.processes import Finished
from tests.support.tools import program

CHART = ROOT / "deploy/helm/quotum"
SIDECAR = yaml.safe_load((ROOT / "deploy/sidecar.yaml").read_text())
CATALOG = example("docs/reference/catalog.md", "default_plan: starter")
OLDEST_KUBERNETES = "1.30.0"

IMAGE = {"image": {"repository": "registry.example.com/quotum"}}
LEAST = {**IMAGE, "tls": {"secretName": "quotum-tls"}}
PLAINTEXT = {**IMAGE, "tls": {"allowPlaintext": True}}
DOCUMENTED = {
    **yaml.safe_load(example("docs/operating/deployment.md", "podMonitor:")),
    "catalog": CATALOG,
}
WITH_HTTP_API = {
    **DOCUMENTED,
    **yaml.safe_load(example("docs/operating/deployment.md", "httpApi:")),
}


def helm(command, *arguments, values, chart=CHART):
    """Neither `template` nor `lint` looks for a cluster."""
    options = ["--values", "-", "--namespace", "quotum", "--kube-version", OLDEST_KUBERNETES]
    done = subprocess.run(
        [program("helm"), command, *arguments, chart, *options],
        input=yaml.safe_dump(values),
        capture_output=True,
        text=True,
    )
    return Finished(done.returncode, done.stdout, done.stderr)


class Release:
    def __init__(self, values, name="quotum", chart=CHART):
        self.text = helm("template", name, values=values, chart=chart).succeeded()
        self.objects = [each for each in yaml.load_all(self.text, yaml.CSafeLoader) if each]

    def all(self, kind):
        return {each["metadata"]["name"]: each for each in self.objects if each["kind"] == kind}

    @property
    def pods(self):
        """The template of each workload, by the workload's name."""
        workloads = self.all("Deployment") | self.all("Job") | self.all("CronJob")
        return {name: pod_of(workload) for name, workload in workloads.items()}

    def selected(self, labels):
        return {
            name
            for name, pod in self.pods.items()
            if labels.items() <= pod["metadata"]["labels"].items()
        }


def pod_of(workload):
    return workload["spec"].get("jobTemplate", workload)["spec"]["template"]


def container_of(pod):
    return next(each for each in containers_of(pod) if each["name"] == "quotum")


def containers_of(pod):
    return pod["spec"].get("initContainers", []) + pod["spec"]["containers"]


def variables_of(pod):
    return {each["name"]: each.get("value") for each in container_of(pod)["env"]}
