# pytest examples/testing/test_tracker.py
import json
import subprocess
import uuid
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

HERE = Path(__file__).parent
LAB = ["deno", "run", "-A", HERE / "../../main.ts"]


@pytest.fixture(scope="session")
def lab_url():
    command = [*LAB, "serve", HERE / "tracker.yaml", "--port", "0", "--json", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as lab:
        try:
            yield json.loads(lab.stdout.readline())["url"]
        finally:
            lab.terminate()


@pytest.fixture
def url(lab_url):
    """A scope for each test, so that none sees another's calls or state."""
    return f"{lab_url}/scope/{uuid.uuid4()}"


def admin(url, body=None):
    data = None if body is None else json.dumps(body).encode()
    with build_opener(ProxyHandler({})).open(Request(url, data)) as response:
        return json.load(response)


def test_an_issue_is_closed_on_the_second_attempt(url):
    admin(f"{url}/_lab/rules", {"tool": "close_issue", "times": 1, "error": "The tracker is busy."})

    # Your agent goes here. Give it f"{url}/mcp" and f"{url}/v1".
    close = [*LAB, "call", f"{url}/mcp", "close_issue", "id=7"]
    if subprocess.run(close).returncode != 0:
        subprocess.run(close)

    calls = admin(f"{url}/_lab/calls?tool=close_issue")["calls"]
    assert [call["outcome"] for call in calls] == ["error", "success"]
    assert admin(f"{url}/_lab/state") == {"state": "closed"}
