"""Runs the browser-use package on one task, in the test's browser, as a command agent. agent.ts starts it."""

import asyncio
import json
from typing import Any

from browser_use.agent.service import Agent
from browser_use.agent.views import ActionResult, AgentOutput
from browser_use.browser import BrowserProfile, BrowserSession
from browser_use.tools.extraction.schema_utils import schema_dict_to_pydantic_model
from browser_use.tools.service import Tools
from pydantic import BaseModel

from chat import NO_LIMIT_SECONDS, project_chat
from harness import Harness, Tool
from prompt import MOST_ACTIONS, system_prompt
from video import show_at_each_step


def attach(cdp_url: str) -> BrowserSession:
    """Leaves the viewport and the permissions as the project set them, and draws nothing into the screenshots."""
    profile = BrowserProfile(
        cdp_url=cdp_url,
        keep_alive=True,
        headless=False,
        no_viewport=True,
        permissions=[],
        highlight_elements=False,
        captcha_solver=False,
        enable_default_extensions=False,
        allowed_domains=["http://*", "https://*"],
    )
    return BrowserSession(browser_profile=profile)


def add_tool(tools: Tools[None], harness: Harness, tool: Tool) -> None:
    async def call(params: BaseModel) -> ActionResult:
        arguments = params.model_dump(mode="json")
        result = await harness.ask("tool", name=tool["name"], input=arguments)
        if result["error"]:
            return ActionResult(error=result["error"])
        words = "\n".join(part["text"] for part in result["parts"] if part["type"] == "text")
        pictures = [part for part in result["parts"] if part["type"] == "image"]
        # Browser-Use takes a picture's type from its name.
        images = [
            {"name": f"{at}.{part['mimeType'].split('/')[1]}", "data": part["data"]}
            for at, part in enumerate(pictures, 1)
        ]
        called = f"{tool['name']} {json.dumps(arguments, ensure_ascii=False)}"
        return ActionResult(extracted_content=f"{called}\n{words}", images=images or None)

    call.__name__ = tool["name"]
    tools.action(tool["description"], param_model=schema_dict_to_pydantic_model(tool["input"]))(call)


def tools_for(harness: Harness) -> Tools[None]:
    tools: Tools[None] = Tools()
    for tool in harness.task["tools"]:
        add_tool(tools, harness, tool)
    return tools


def describe(name: str, arguments: object, result: ActionResult) -> str:
    words = f"{name} {json.dumps(arguments, ensure_ascii=False)}"
    if result.error:
        return f"{words} (failed: {result.error})"
    # An element's number means nothing to a judge.
    return f"{words} ({result.extracted_content})" if name == "click" and result.extracted_content else words


class StepReporter:
    """Reports each batch of actions as one step, and waits for its screenshot."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._tools = {tool["name"] for tool in harness.task["tools"]}
        # An answer costs no step, and the harness records its own tools.
        self._not_steps = {"done", *self._tools}
        self._steps_left = harness.steps_left
        self._reported: AgentOutput | None = None

    async def __call__(self, agent: Agent[Any, Any]) -> None:
        output = agent.state.last_model_output
        actions = output.action if output and output is not self._reported else []
        await self._report(agent)
        called_a_tool = any(name in self._tools for each in actions[:1] for name in each.model_dump(exclude_none=True))
        # Browser-Use counts every turn, but a look at the video takes no step.
        if called_a_tool and self._harness.steps_left == self._steps_left:
            agent.state.n_steps -= 1
        self._steps_left = self._harness.steps_left

    async def _report(self, agent: Agent[Any, Any]) -> None:
        output, results = agent.state.last_model_output, agent.state.last_result or []
        if output is None or output is self._reported:
            return
        self._reported = output
        # Only the actions that ran have results.
        done = [
            describe(name, arguments, result)
            for action, result in zip(output.action, results, strict=False)
            for name, arguments in action.model_dump(mode="json", exclude_unset=True, exclude_none=True).items()
            if name not in self._not_steps
        ]
        if not done:
            return
        thought = "\n".join(filter(None, [output.thinking, output.memory, output.next_goal]))
        url = await agent.browser_session.get_current_page_url()
        recorded = await self._harness.ask("step", action=", then ".join(done), thought=thought, url=url)
        if recorded["error"]:
            results.append(ActionResult(error=recorded["error"]))


async def main() -> None:
    harness = Harness()
    task = harness.task
    chat = await project_chat(task["model"])
    if task["video"]:
        show_at_each_step(chat, task["video"])
    agent: Agent[None, Any] = Agent(
        task=task["instruction"],
        llm=chat,
        browser_session=attach(task["cdpUrl"]),
        tools=tools_for(harness),
        override_system_message=system_prompt(),
        max_actions_per_step=MOST_ACTIONS,
        extend_system_message=task["rules"],
        use_judge=False,
        # Claude refuses a request for a field of that name.
        use_thinking=False,
        # It would be a navigation that no step counts.
        directly_open_url=False,
        enable_signal_handler=False,
        llm_timeout=NO_LIMIT_SECONDS,
        step_timeout=NO_LIMIT_SECONDS,
    )
    # Its last step may only answer.
    history = await agent.run(max_steps=task["maxSteps"] + 1, on_step_end=StepReporter(harness))
    if agent.state.stopped or not history.history:
        raise SystemExit("Browser-Use could not see the page, or lost its connection to the browser.")
    last_error = next(filter(None, reversed(history.errors())), None)
    harness.tell("answer", text=history.final_result() if history.is_done() else None, reason=last_error)


if __name__ == "__main__":
    asyncio.run(main())
