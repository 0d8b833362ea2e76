"""Runs a pod's command as a process: its volumes become folders, and its ports free ones."""

import asyncio
import base64
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import httpx

from tests.deploy.chart import container_of, variables_of
from tests.support.processes import START_TIMEOUT_SECONDS, running
from tests.support.waiting import eventually


def free_ports(numbers):
    """A different free port for each number."""
    with ExitStack() as held:
        return {
            number: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for number in numbers
        }


def translator(replacements):
    """Replaces whole names, paths and numbers in one pass, and keeps listeners on loopback."""
    new = {"0.0.0.0": "127.0.0.1"} | {str(old): str(to) for old, to in replacements.items()}
    pattern = "|".join(map(re.escape, sorted(new, key=len, reverse=True)))
    return lambda text: re.sub(rf"(?<!\w)({pattern})(?!\w)", lambda found: new[found[0]], text)


class Kubelet:
    def __init__(self, folder, release, secrets):
        self.folder = folder
        self.secrets = secrets
        self.config_maps = {
            name: {key: base64.b64decode(data) for key, data in each["binaryData"].items()}
            for name, each in release.all("ConfigMap").items()
        }

    @asynccontextmanager
    async def start(self, pod, replacing=None):
        container = container_of(pod)
        assert "command" not in container, "The image's entry point is quotum."
        named = {each["name"]: each["containerPort"] for each in container.get("ports", [])}
        ports = free_ports(named.values())
        local = translator(self._mount(pod) | ports | (replacing or {}))
        env = {name: local(value) for name, value in variables_of(pod).items()}
        async with running(*map(local, container["args"]), env=env) as process:
            yield Container(process, container, {n: ports[p] for n, p in named.items()}, local, env)

    async def complete(self, pod):
        async with self.start(pod) as container:
            return await container.process.finished(START_TIMEOUT_SECONDS)

    def _mount(self, pod):
        volumes = {each["name"]: each for each in pod["spec"]["volumes"]}
        folders = {}
        for mount in container_of(pod)["volumeMounts"]:
            folder = folders[mount["mountPath"]] = Path(tempfile.mkdtemp(dir=self.folder))
            for name, data in self._files(volumes[mount["name"]]).items():
                (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return folders

    def _files(self, volume):
        if "emptyDir" in volume:
            return {}
        if "secret" in volume:
            return self.secrets[volume["secret"]["secretName"]]
        files = {}
        for source in volume["projected"]["sources"]:
            if secret := source.get("secret"):
                held = self.secrets[secret["name"]]
                files |= {item["path"]: held[item["key"]] for item in secret["items"]}
            else:
                files |= self.config_maps[source["configMap"]["name"]]
        return files


class Container:
    def __init__(self, process, spec, ports, local, env):
        self.process, self.spec, self.ports, self.env = process, spec, ports, env
        self._local = local

    async def get(self, port, path, scheme="http"):
        """Like the kubelet, it checks no certificate and shows none."""
        async with httpx.AsyncClient(trust_env=False, timeout=30, verify=False) as client:
            return await client.get(f"{scheme.lower()}://127.0.0.1:{self.ports[port]}{path}")

    async def passes(self, name):
        probe = self.spec[name]
        if "exec" in probe:
            return await succeeds(map(self._local, probe["exec"]["command"]))
        try:
            return (await self.get(**probe["httpGet"])).is_success
        except httpx.ConnectError:
            return False

    async def wait_for(self, name):
        await while_running(self.process, lambda: self.passes(name))


async def while_running(process, condition):
    async def look():
        assert process.process.poll() is None, process.stderr
        return await condition()

    await eventually(look, START_TIMEOUT_SECONDS)


async def succeeds(command):
    """Runs a probe's command, with this Python as the image's."""
    words = [sys.executable if word == "python" else word for word in command]
    done = await asyncio.to_thread(subprocess.run, words, capture_output=True)
    return done.returncode == 0
