import runpy
import shutil

import pytest
import yaml
from kubernetes_validate.utils import latest_version, validate

from quotum.base.sweeps.schedule import SCHEDULE
from tests.deploy.chart import (
    CHART,
    DOCUMENTED,
    LEAST,
    OLDEST_KUBERNETES,
    PLAINTEXT,
    SIDECAR,
    Release,
    helm,
)
from tests.support.examples import ROOT

DEFAULTS = yaml.safe_load((CHART / "values.yaml").read_text())
PEERS = [{"namespaceSelector": {"matchLabels": {"team": "shop"}}}]

EVERYTHING = {
    "image": {
        "repository": "registry.example.com:5000/quotum",
        "tag": "1@sha256:" + "0" * 64,
        "pullSecrets": ["pull"],
    },
    "environment": "staging",
    "secrets": {name: {"name": "all", "key": name} for name in DEFAULTS["secrets"]},
    "tls": {"secretName": "tls", "clientCa": {"name": "callers"}},
    "httpApi": {"enabled": True, "origins": ["https://*.example.com"]},
    "settings": {"QUOTUM_MAX_CALLS_IN_FLIGHT": 1_000_000, "OTEL_SDK_DISABLED": True},
    "catalog": "plans: {}\n---\n",
    "listenHost": "::",
    "server": {"autoscaling": {"enabled": False}},
    "worker": {"autoscaling": {"enabled": True}},
    "sweeps": {"suspend": True},
    "disruptionBudget": {"maxUnavailable": "25%"},
    "ingress": {"enabled": True, "host": "*.example.com", "annotations": {"a": "1"}},
    "trustedProxies": ["10.0.0.0/8", "fd00::/8"],
    "metrics": {"annotations": True},
    "networkPolicy": {"httpFrom": PEERS, "metricsFrom": PEERS, "egress": [{"to": PEERS}]},
    "pods": {
        "labels": {"team": "billing"},
        "annotations": {"a": "true"},
        "serviceAccountName": "quotum",
        "priorityClassName": "high",
        "nodeSelector": {"pool": "1"},
        "tolerations": [{"operator": "Exists"}],
        "affinity": {"podAntiAffinity": {}},
        "env": [{"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}],
        "volumes": [{"name": "mail", "configMap": {"name": "mail"}}],
        "volumeMounts": [{"name": "mail", "mountPath": "/etc/mail"}],
    },
}
NOTHING_OPTIONAL = {
    **PLAINTEXT,
    "secrets": {"ownerDatabaseUrl": {"name": ""}},
    "server": {"autoscaling": {"enabled": False}},
    "migration": {"enabled": False},
    "disruptionBudget": {"enabled": False},
    "networkPolicy": {"enabled": False},
    "pods": {"securityContext": {"runAsUser": None, "runAsGroup": None, "fsGroup": None}},
}
VALUE_SETS = {
    "least": LEAST,
    "documented": DOCUMENTED,
    "everything": EVERYTHING,
    "nothing optional": NOTHING_OPTIONAL,
}


@pytest.mark.parametrize("values", VALUE_SETS.values(), ids=VALUE_SETS)
def test_the_chart_passes_lint(values):
    linted = helm("lint", "--strict", values=values)

    assert linted.code == 0, linted.stdout


@pytest.mark.parametrize(
    ("name", "version"),
    [*((name, OLDEST_KUBERNETES) for name in VALUE_SETS), ("everything", latest_version())],
)
def test_every_object_fits_kubernetes_schemas(name, version):
    release = Release(VALUE_SETS[name])

    assert len(release.pods) >= 2 + len(SCHEDULE)
    for each in release.objects:
        # Its schema is the Prometheus Operator's.
        if each["kind"] != "PodMonitor":
            validate(each, version, strict=True)


def test_the_sidecar_example_fits_kubernetes_schemas():
    assert validate(SIDECAR, OLDEST_KUBERNETES, strict=True)


def test_the_charts_schedule_is_the_codes():
    script = runpy.run_path(ROOT / "scripts/write_chart_schedule.py")

    assert script["FILE"].read_text() == script["rewritten"](), (
        "Run scripts/write_chart_schedule.py and commit the result."
    )


INGRESS = {"enabled": True, "host": "quotum.example.com"}


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        ({"image": {}}, "Set image.repository"),
        ({"image": {"repository": "registry.example.com:5000/quotum:1"}}, "to image.tag"),
        ({"tls": {}}, "choose plaintext with tls.allowPlaintext=true"),
        ({"tls": {"secretName": "a", "allowPlaintext": True}}, "Set only one of"),
        ({"tls": {"allowPlaintext": True, "clientCa": {"name": "a"}}}, "no effect on plaintext"),
        ({"tls": {"allowPlaintext": "false"}}, "allowPlaintext"),
        ({"secrets": {"encryptionKeys": {"name": ""}}}, "Set secrets.encryptionKeys.name"),
        ({"secrets": {"ownerDatabaseUrl": {"name": ""}}}, "Set secrets.ownerDatabaseUrl.name"),
        ({"secrets": {"databaseUrl": {"name": "quotum-owner"}}}, "a role of their own"),
        ({"settings": {"QUOTUM_STRIPE_API_KEY": "hush"}}, "Use secrets.stripeApiKey"),
        ({"settings": {"QUOTUM_ALLOW_PLAINTEXT": True}}, "Use tls.allowPlaintext"),
        ({"pods": {"env": [{"name": "QUOTUM_OWNER_DATABASE_URL_FILE"}]}}, "secrets.ownerDatabase"),
        ({"settings": {"QUOTUM_HTTP_API": True}}, "Use httpApi.enabled"),
        ({"httpApi": {"enabled": True}}, "networkPolicy.httpFrom"),
        ({"httpApi": {"origins": ["https://example.com"]}}, "need httpApi.enabled"),
        ({"ingress": {"paths": ["/ofrep"]}}, "need httpApi.enabled"),
        ({"environment": "development"}, "environment"),
        ({"servers": {"replicas": 3}}, "servers"),
        ({"server": {"autoscaling": {"minReplicas": 9}}}, "Raise server.autoscaling.maxReplicas"),
        ({"server": {"replicas": 0}}, "set server.autoscaling.enabled=false"),
        ({"server": {"resources": {"requests": None}}}, "Set server.resources.requests.cpu"),
        ({"ingress": {"enabled": True}}, "Set ingress.host"),
        ({"ingress": INGRESS}, "networkPolicy.httpFrom"),
        ({"ingress": INGRESS}, "Set trustedProxies"),
        ({"ingress": {"paths": ["/"]}}, "paths"),
        ({"metrics": {"podMonitor": {"interval": "5m"}}}, "interval"),
        ({"metrics": {"annotations": True}}, "networkPolicy.metricsFrom"),
        ({"metrics": {"podMonitor": {"enabled": True}}}, "networkPolicy.metricsFrom"),
    ],
)
def test_values_that_are_unsafe_or_mistaken_are_refused(change, saying):
    said = helm("template", "quotum", values=LEAST | change).refused(saying)

    assert "hush" not in said


def test_the_notes_name_the_releases_own_objects(tmp_path):
    """Only an install prints the notes, so here they are rendered into an object."""
    chart = shutil.copytree(CHART, tmp_path / "quotum")
    (chart / "templates/shown.yaml").write_text(
        "kind: Notes\nmetadata: {name: notes}\n"
        'text: {{ include "quotum/templates/NOTES.txt" . | toJson }}'
    )

    release = Release(LEAST, "eu", chart)

    notes = release.all("Notes")["notes"]["text"]
    assert "kubectl exec -n quotum deploy/quotum-eu-server -- quotum key create" in notes
    assert "quotum-eu-server" in release.all("Deployment")
    assert len(release.all("Service")) == 3
    assert all(
        f"{name}." in notes or f"service/{name} " in notes for name in release.all("Service")
    )
