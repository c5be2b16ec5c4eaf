"""Runs the browser-use package on one task, in the test's browser, as a command agent. agent.ts starts it."""

import asyncio
import json
from typing import Any

from browser_use.agent.service import Agent
from browser_use.agent.views import ActionResult, AgentOutput
from browser_use.browser import BrowserProfile, BrowserSession
from browser_use.tools.service import Tools

from chat import LONGEST_CALL_SECONDS, project_chat
from harness import Harness
from video import show_at_each_step

# An answer costs no step, and the harness records a search itself.
NOT_STEPS = ("done", "search_history")
# Browser-Use's own limit on a step, here without the model's share.
STEP_SECONDS = 180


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


def tools_for(harness: Harness) -> Tools[None]:
    tools: Tools[None] = Tools()

    async def search_history(query: str) -> ActionResult:
        records = (await harness.ask("search_history", query=query))["records"]
        found = "\n".join(records) or "Nothing matched."
        return ActionResult(extracted_content=f"From the user's history, for {query!r}:\n{found}")

    if harness.task["hasHistory"]:
        purpose = "Search the user's browsing history, to learn the sites and preferences that the task leaves unsaid."
        tools.action(purpose)(search_history)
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
        self._reported: AgentOutput | None = None

    async def __call__(self, agent: Agent[Any, Any]) -> None:
        output, results = agent.state.last_model_output, agent.state.last_result or []
        if output is None or output is self._reported:
            return
        self._reported = output
        # Only the actions that ran have results.
        done = [
            describe(name, arguments, result)
            for action, result in zip(output.action, results, strict=False)
            for name, arguments in action.model_dump(mode="json", exclude_unset=True, exclude_none=True).items()
            if name not in NOT_STEPS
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
    chat = await project_chat(harness)
    if task["video"]:
        show_at_each_step(chat, task["video"])
    agent: Agent[None, Any] = Agent(
        task=task["instruction"],
        llm=chat,
        browser_session=attach(task["cdpUrl"]),
        tools=tools_for(harness),
        extend_system_message=task["rules"],
        use_judge=False,
        # It would be a navigation that no step counts.
        directly_open_url=False,
        enable_signal_handler=False,
        # Ours must run out first, or a slow provider would count against the agent.
        llm_timeout=LONGEST_CALL_SECONDS + STEP_SECONDS,
        step_timeout=LONGEST_CALL_SECONDS + STEP_SECONDS,
    )
    # Its last step may only answer.
    history = await agent.run(max_steps=task["maxSteps"] + 1, on_step_end=StepReporter(harness))
    if agent.state.stopped or not history.history:
        raise SystemExit("Browser-Use could not see the page, or lost its connection to the browser.")
    harness.tell("answer", text=history.final_result() if history.is_done() else None)


if __name__ == "__main__":
    asyncio.run(main())
