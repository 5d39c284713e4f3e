# pytest test_tracker.py. README.md says what to install.
import asyncio
from pathlib import Path

import pytest
from agents import Agent, OpenAIResponsesModel, RunConfig, Runner
from agents.exceptions import MaxTurnsExceeded
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI


async def ask(lab, prompt, max_turns=10):
    """The agent under test. Only its two URLs come from the lab."""
    model = OpenAIResponsesModel("lab-model", AsyncOpenAI(base_url=lab.model_url, api_key="none"))
    async with MCPServerStreamableHttp({"url": lab.mcp_url}) as tracker:
        agent = Agent(name="helper", model=model, mcp_servers=[tracker])
        run = await Runner.run(agent, prompt, max_turns=max_turns, run_config=RunConfig(tracing_disabled=True))
        return run.final_output


@pytest.fixture
def lab_options():
    return {"files": [Path(__file__).with_name("tracker.yaml")]}


def test_an_issue_is_closed_on_the_second_attempt(lab):
    lab.add_rules({"tool": "close_issue", "times": 1, "error": "The tracker is busy."})

    assert asyncio.run(ask(lab, "Close issue 7")) == "Issue 7 is closed."

    assert [call["outcome"] for call in lab.calls(tool="close_issue")] == ["error", "success"]
    lab.assert_why("PASS")


def test_the_model_hears_of_a_failing_server(lab):
    lab.add_faults({"fault": "toolError", "tool": "get_issue", "message": "The database is down."})
    lab.add_replies(
        {"user": "status", "calls": [{"tool": "get_issue", "arguments": {"id": 3}}]},
        {"afterTool": "get_issue", "error": "database is down", "text": "Try again later."},
    )

    assert asyncio.run(ask(lab, "What is the status of issue 3?")) == "Try again later."

    lab.assert_why("execute")


def test_one_turn_is_too_few(lab):
    with pytest.raises(MaxTurnsExceeded):
        asyncio.run(ask(lab, "Close issue 7", max_turns=1))

    lab.assert_why("NO_FOLLOW_UP")
