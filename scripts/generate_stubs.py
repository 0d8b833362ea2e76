"""Write the Python stubs, the OpenAPI description and the reference, all from proto/."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from generate_openapi import openapi_json

ROOT = Path(__file__).parent.parent
TARGET = ROOT / "clients/python/quotum_client/v1"
OPENAPI = ROOT / "service/quotum/rpc/openapi.json"


def generate(output: Path) -> None:
    plugins = Path(sys.executable).parent
    subprocess.run(
        [
            *(sys.executable, "-m", "grpc_tools.protoc", "--proto_path=."),
            f"--plugin=protoc-gen-mypy_grpc={plugins / 'protoc-gen-mypy_grpc'}",
            f"--python_out={output}",
            f"--grpc_python_out={output}",
            f"--pyi_out={output}",
            f"--mypy_grpc_out=quiet:{output}",
            f"--descriptor_set_out={output / 'descriptors'}",
            *("--include_imports", "--include_source_info"),
            *sorted(f"quotum/v1/{proto.name}" for proto in ROOT.glob("proto/quotum/v1/*.proto")),
        ],
        cwd=ROOT / "proto",
        check=True,
    )


def rehomed(source: str) -> str:
    """protoc derives module names from the proto package, which is the server's name in Python."""
    return source.replace("from quotum.v1 import", "from quotum_client.v1 import").replace(
        "(DESCRIPTOR, 'quotum.v1.", "(DESCRIPTOR, 'quotum_client.v1."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch))
        descriptors = Path(scratch, "descriptors").read_bytes()
        OPENAPI.write_text(openapi_json(descriptors))
        shutil.rmtree(TARGET, ignore_errors=True)
        TARGET.mkdir()
        (TARGET / "__init__.py").write_text('"""Generated from proto/ by `make stubs`."""\n')
        for stub in Path(scratch, "quotum/v1").iterdir():
            (TARGET / stub.name).write_text(rehomed(stub.read_text()))
    # It imports the server, which needs the stubs that were just written.
    from generate_reference import write_reference

    write_reference(descriptors)
