"""What Kubernetes' schemas cannot tell: whether the objects fit each other, and Quotum."""

import re
import tomllib

import pytest
import yaml

from quotum.base.settings import Settings
from quotum.base.sweeps.schedule import SCHEDULE
from tests.deploy.chart import (
    CHART,
    DOCUMENTED,
    LEAST,
    PLAINTEXT,
    SIDECAR,
    WITH_HTTP_API,
    Release,
    container_of,
    containers_of,
    pod_of,
    variables_of,
)
from tests.support.examples import ROOT

SERVER, WORKER = "quotum-server", "quotum-worker"
SETTINGS = {f"QUOTUM_{name.upper()}": field for name, field in Settings.model_fields.items()}
SECRETS = {name for name, field in SETTINGS.items() if "SecretStr" in repr(field.annotation)}


@pytest.fixture(scope="module")
def release():
    return Release(DOCUMENTED)


def test_the_chart_has_the_packages_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]

    assert chart["version"] == chart["appVersion"] == version
    assert container_of(pod_of(SIDECAR))["image"].endswith(f":{version}")


def test_each_sweep_has_a_cron_job_at_its_times_in_the_chosen_zone(release):
    jobs = release.all("CronJob").values()

    found = {tuple(container_of(pod_of(job))["args"]): job["spec"]["schedule"] for job in jobs}

    assert found == {("sweep", sweep): times for sweep, times in SCHEDULE.items()}
    assert {job["spec"]["timeZone"] for job in jobs} == {"America/Sao_Paulo"}
    zones = {variables_of(pod)["QUOTUM_SCHEDULE_TIME_ZONE"] for pod in release.pods.values()}
    assert zones == {"America/Sao_Paulo"}
    assert "--schedule" not in container_of(release.pods[WORKER])["args"]


def test_every_pod_meets_the_restricted_standard_and_has_no_service_links(release):
    for pod in [*release.pods.values(), pod_of(SIDECAR)]:
        spec = pod["spec"]
        assert spec["enableServiceLinks"] is False
        assert spec["securityContext"]["runAsNonRoot"] is True
        assert spec["securityContext"]["seccompProfile"] == {"type": "RuntimeDefault"}
        assert not {"hostNetwork", "hostPID", "hostIPC"} & set(spec)
        for volume in spec["volumes"]:
            assert set(volume) <= {"name", "emptyDir", "projected", "secret"}
        for container in containers_of(pod):
            assert container["securityContext"] == {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"]},
            }


def test_no_services_link_is_a_setting_in_other_pods(release):
    links = {f"{name}_PORT".upper().replace("-", "_") for name in release.all("Service")}

    assert links
    assert not links & set(SETTINGS)


def test_only_the_migration_is_given_the_owners_url(release):
    assert [name for name, pod in release.pods.items() if "quotum-owner" in str(pod)] == [
        "quotum-migrate"
    ]
    assert not release.all("Secret")


def test_every_secret_setting_can_be_given_as_a_file_and_every_variable_is_a_setting():
    names = yaml.safe_load((CHART / "values.yaml").read_text())["secrets"]
    secrets = {name: {"name": "all", "key": name} for name in names}
    release = Release({**DOCUMENTED, "secrets": secrets})

    given = {name for pod in release.pods.values() for name in variables_of(pod)}

    files = {name.removesuffix("_FILE") for name in given if name.endswith("_FILE")}
    assert files == SECRETS
    others = {name for name in given if not name.endswith("_FILE")}
    assert others - (set(SETTINGS) - SECRETS) == {"FORWARDED_ALLOW_IPS"}


def test_settings_reach_the_pods_as_they_were_written():
    settings = {"A": 1_000_000, "B": True, "C": 'Zoë "B" <b@example.com>', "D": 0.25, "E": 0}

    variables = variables_of(Release({**LEAST, "settings": settings}).pods[WORKER])

    assert [variables[name] for name in settings] == ["1000000", "true", settings["C"], "0.25", "0"]


def test_plaintext_is_allowed_only_where_it_was_chosen(release):
    assert variables_of(Release(PLAINTEXT).pods[SERVER])["QUOTUM_ALLOW_PLAINTEXT"] == "true"
    assert "QUOTUM_ALLOW_PLAINTEXT" not in release.text


def test_hooks_run_in_order_and_need_nothing_that_comes_later(release):
    weights = {
        (each["kind"], each["metadata"]["name"]): int(notes["helm.sh/hook-weight"])
        for each in release.objects
        if (notes := each["metadata"].get("annotations", {})).get("helm.sh/hook")
        == "pre-install,pre-upgrade"
    }

    assert weights == {
        ("ConfigMap", "quotum-catalog"): 0,
        ("NetworkPolicy", "quotum-setup"): 0,
        ("Job", "quotum-migrate"): 1,
        ("Job", "quotum-catalog"): 2,
    }


@pytest.mark.parametrize(
    ("values", "scheme"),
    [(DOCUMENTED, "http"), (WITH_HTTP_API, "https"), (WITH_HTTP_API | PLAINTEXT, "http")],
)
def test_services_lead_to_the_servers_ports_and_say_what_they_speak(values, scheme):
    release = Release(values | {"metrics": {"annotations": True}})
    ports = {p["name"]: p["containerPort"] for p in container_of(release.pods[SERVER])["ports"]}
    services = {name: each["spec"] for name, each in release.all("Service").items()}

    for spec in services.values():
        assert release.selected(spec["selector"]) == {SERVER}
        # A headless Service maps no port, so each must be the pod's own.
        assert [ports[p["targetPort"]] for p in spec["ports"]] == [spec["ports"][0]["port"]]
    assert services["quotum-headless"]["clusterIP"] == "None"
    [rule] = release.all("Ingress")["quotum-web"]["spec"]["rules"]
    for path in rule["http"]["paths"]:
        backend = path["backend"]["service"]
        assert services[backend["name"]]["ports"][0]["name"] == backend["port"]["name"] == scheme
    notes = release.all("Ingress")["quotum-web"]["metadata"].get("annotations", {})
    assert notes.get("nginx.ingress.kubernetes.io/backend-protocol", "HTTP") == scheme.upper()
    for name, spoken in ((SERVER, scheme), (WORKER, "http")):
        assert release.pods[name]["metadata"]["annotations"]["prometheus.io/scheme"] == spoken
    assert ("QUOTUM_HTTP_API" in variables_of(release.pods[SERVER])) == ("httpApi" in values)


def test_budgets_and_autoscalers_cover_their_own_deployment(release):
    deployments = release.all("Deployment")

    for kind in ("Deployment", "PodDisruptionBudget"):
        for name in (SERVER, WORKER):
            selector = release.all(kind)[name]["spec"]["selector"]
            assert release.selected(selector["matchLabels"]) == {name}
    [scaler] = release.all("HorizontalPodAutoscaler").values()
    assert scaler["spec"]["scaleTargetRef"]["name"] == SERVER
    assert "replicas" not in deployments[SERVER]["spec"], "An upgrade would undo the scaling."
    assert deployments[WORKER]["spec"]["replicas"] == 2


def test_without_autoscaling_the_given_replicas_count_even_if_none():
    server = {"autoscaling": {"enabled": False}, "replicas": 0}

    deployments = Release(LEAST | {"server": server}).all("Deployment")

    replicas = {name: each["spec"]["replicas"] for name, each in deployments.items()}
    assert replicas == {"quotum-server": 0, "quotum-worker": 2}


def test_prometheus_is_led_to_servers_and_workers_only(release):
    monitor = release.all("PodMonitor")["quotum"]
    selector = monitor["spec"]["selector"]
    [among] = selector["matchExpressions"]
    annotated = Release(DOCUMENTED | {"metrics": {"annotations": True}}).pods

    chosen = [
        release.selected(selector["matchLabels"] | {among["key"]: value})
        for value in among["values"]
    ]

    assert chosen == [{SERVER}, {WORKER}]
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    ports = {
        name: notes["prometheus.io/port"]
        for name, pod in annotated.items()
        if (notes := pod["metadata"].get("annotations"))
    }
    assert ports == {SERVER: "8080", WORKER: "8080"}


def admitted(release):
    """The peers that may reach each pod, by port."""
    return {
        name: {rule["ports"][0]["port"]: rule["from"] for rule in policy["spec"]["ingress"]}
        for policy in release.all("NetworkPolicy").values()
        for name in release.selected(policy["spec"]["podSelector"]["matchLabels"])
    }


def test_by_default_only_grpc_is_open_and_only_to_the_namespace():
    release = Release(LEAST)

    closed = {name: {} for name in release.pods}
    assert admitted(release) == closed | {SERVER: {50051: [{"podSelector": {}}]}}


def test_each_kind_of_peer_reaches_its_own_ports(release):
    grpc, http, metrics = (
        DOCUMENTED["networkPolicy"][name] for name in ("grpcFrom", "httpFrom", "metricsFrom")
    )

    assert admitted(release) == {name: {} for name in release.pods} | {
        SERVER: {50051: grpc, 8080: http + metrics},
        WORKER: {8080: metrics},
    }


def test_egress_is_limited_only_when_asked_and_keeps_dns(release):
    rule = {"ports": [{"port": 5432}]}

    limited = Release(LEAST | {"networkPolicy": {"egress": [rule]}})

    for name, policy in limited.all("NetworkPolicy").items():
        dns, *others = policy["spec"]["egress"]
        assert ({port["port"] for port in dns["ports"]}, others) == ({53}, [rule])
        assert policy["spec"]["policyTypes"] == ["Ingress", "Egress"]
        assert release.all("NetworkPolicy")[name]["spec"]["policyTypes"] == ["Ingress"]


def test_long_release_names_give_short_names_that_differ():
    first, second = (Release(DOCUMENTED, f"1.{'a' * 50}{last}") for last in "bc")

    names = [{each["metadata"]["name"] for each in one.objects} for one in (first, second)]

    assert not names[0] & names[1]
    assert all(re.fullmatch(r"[a-z][a-z0-9-]{,50}[a-z0-9]", name) for name in names[0])
    assert len(first.all("CronJob")) == len(SCHEDULE)
