import json
from collections.abc import Mapping
from typing import cast
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

Json = dict[str, object]


class LabError(Exception):
    """The lab refused a setting, a rule or a request."""


class Scope:
    """A part of a lab with its own URLs, state and calls. Each method is an admin route."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self.url = url
        self.mcp_url = f"{url}/mcp"
        self.model_url = f"{url}/v1"
        self._headers = {"x-lab-token": token} if token else {}

    def calls(self, **filters: object) -> list[Json]:
        """The tool calls so far, in the order that they began."""
        return cast(list[Json], self._get("calls", **filters)["calls"])

    def why(self, *, expect_tool: str | None = None) -> list[Json]:
        """The verdict on each turn so far."""
        return cast(list[Json], self._get("why", expect_tool=expect_tool)["turns"])

    def assert_why(self, expected: str = "PASS", *, expect_tool: str | None = None) -> None:
        """Fails unless there is a turn and each passed. Given a stage or an anti-pattern, unless a turn broke there."""
        __tracebackhide__ = True
        reply = self._get("why", expect=expected, expect_tool=expect_tool)
        if not reply["met"]:
            raise AssertionError(reply["report"])

    def add_rules(self, *rules: Mapping[str, object]) -> None:
        self._ask("POST", "rules", rules)

    def add_faults(self, *faults: Mapping[str, object]) -> None:
        self._ask("POST", "faults", faults)

    def add_replies(self, *replies: Mapping[str, object]) -> None:
        """Scripts the mock model."""
        self._ask("POST", "model", replies)

    def state(self) -> str:
        return str(self._ask("GET", "state")["state"])

    def set_state(self, state: str) -> None:
        self._ask("PUT", "state", {"state": state})

    def reset(self) -> None:
        self._ask("POST", "reset")

    def _get(self, path: str, **parameters: object) -> Json:
        given = {key: value for key, value in parameters.items() if value is not None}
        query = {key: value if isinstance(value, str) else json.dumps(value) for key, value in given.items()}
        return self._ask("GET", f"{path}?{urlencode(query)}")

    def _ask(self, method: str, path: str, body: object = None) -> Json:
        __tracebackhide__ = True
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self.url}/_lab/{path}", data, self._headers, method=method)
        try:
            # The lab is on this machine, whatever proxy the environment names.
            with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
                return cast(Json, json.load(response))
        except HTTPError as refusal:
            with refusal:
                raise LabError(json.load(refusal)["error"]) from None
