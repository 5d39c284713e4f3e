import json
import os
import re
import subprocess
import uuid
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from deno import find_deno_bin

from .scope import LabError, Scope

BUNDLE = Path(__file__).with_name("toolcall-lab.js")
DENO_FLAGS = "--no-config --unstable-no-legacy-abort --no-prompt --allow-env --allow-net --allow-read --allow-write --allow-sys"
SCOPE = pytest.StashKey[Scope]()


@pytest.fixture
def lab_options() -> Mapping[str, object]:
    """Override it to choose the settings of `serve`, such as {"files": ["tracker.yaml"]}."""
    return {}


@pytest.fixture
def lab(request: pytest.FixtureRequest, lab_options: Mapping[str, object], _lab_url: Callable[[str], str]) -> Scope:
    """A scope of the lab that is this test's alone."""
    options = {re.sub(r"_(\w)", lambda found: found[1].upper(), key): value for key, value in lab_options.items()}
    url = _lab_url(json.dumps(options, default=os.fspath))
    scope = Scope(f"{url}/scope/{uuid.uuid4()}", str(options.get("token", "")))
    request.node.stash[SCOPE] = scope
    return scope


@pytest.fixture(scope="session")
def _lab_url() -> Iterator[Callable[[str], str]]:
    """Tests with the same settings share one process."""
    urls: dict[str, str] = {}
    with ExitStack() as labs:

        def url_of(options: str) -> str:
            if options not in urls:
                urls[options] = labs.enter_context(_serve(options))
            return urls[options]

        yield url_of


@contextmanager
def _serve(options: str) -> Iterator[str]:
    """cli/serve/for-test-runner.ts is the other end. It ends with its stdin, so also when pytest is killed."""
    command = [find_deno_bin(), "run", *DENO_FLAGS.split(), str(BUNDLE), "serve", "--for-test-runner"]
    env = {**os.environ, "DENO_NO_UPDATE_CHECK": "1"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", env=env) as process:
        assert process.stdin and process.stdout
        try:
            print(options, file=process.stdin, flush=True)
            ready = json.loads(process.stdout.readline() or "{}")
            if "url" not in ready:
                pytest.fail(ready.get("error", "The lab ended before it was ready. Its stderr says why."), pytrace=False)
            yield ready["url"]
        finally:
            # A process that a test forked may hold stdin open.
            process.terminate()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """However a test with a lab fails, the verdicts are shown."""
    report = yield
    scope = item.stash.get(SCOPE, None)
    if scope and report.failed and report.when == "call":
        with suppress(OSError, LabError):
            reply = scope._get("why", expect="PASS")
            verdicts = str(reply["report"])
            if not reply["met"]:
                verdicts = verdicts.partition("\n\n")[2]
            if verdicts.partition("\n")[0] not in report.longreprtext:
                report.sections.append(("toolcall-lab why", verdicts))
    return report
