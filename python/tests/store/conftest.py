"""A SeaweedFS server on loopback. .ci/run installs it; WEED names another copy."""

import json
import os
import subprocess
import time
import uuid

import pytest
from pyarrow.fs import S3FileSystem

from support import ROOT, free_port

SECRET = "never/shown+secret"
IDENTITIES = [
    {"name": "writer", "credentials": [{"accessKey": "WRITERKEYID", "secretKey": SECRET}], "actions": ["Admin"]},
    {"name": "reader", "credentials": [{"accessKey": "READERKEYID", "secretKey": SECRET}], "actions": ["Read", "List"]},
    {"name": "nobody", "credentials": [{"accessKey": "NOBODYKEYID", "secretKey": SECRET}], "actions": ["Read:other"]},
]


def start_server(folder):
    """Return its process and its port."""
    (folder / "s3.json").write_text(json.dumps({"identities": IDENTITIES}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = set()
    while len(ports) < len(names):
        ports.add(free_port())
    flags = dict(zip(names, ports, strict=True)) | {
        "dir": ".",
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 500,
        "filer": "true",
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }
    weed = os.environ.get("WEED", ROOT / ".tools/store/bin/weed")
    with (folder / "log").open("w") as log:
        words = [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]
        return subprocess.Popen(words, cwd=folder, stdout=log, stderr=log), flags["s3.port"]


def wait_for(client):
    for _ in range(120):
        try:
            client.create_dir("ready")
            client.open_output_stream("ready/object").close()
            return
        except OSError:
            time.sleep(0.5)
    raise TimeoutError("the server did not start")


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """A client of the server. The environment then points at it, and nowhere else."""
    server, port = start_server(tmp_path_factory.mktemp("store"))
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "WRITERKEYID",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    try:
        with pytest.MonkeyPatch.context() as patch:
            for name in [name for name in os.environ if name.startswith("AWS_")]:
                patch.delenv(name)
            for name, value in settings.items():
                patch.setenv(name, value)
            keys = {"access_key": "WRITERKEYID", "secret_key": SECRET, "region": "us-east-1"}
            client = S3FileSystem(
                endpoint_override=settings["AWS_ENDPOINT_URL"], allow_bucket_creation=True, allow_delayed_open=True, **keys
            )
            wait_for(client)
            yield client
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def bucket(store):
    name = f"test-{uuid.uuid4().hex}"
    store.create_dir(name)
    return name
