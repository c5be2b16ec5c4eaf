"""Browser-Use's own chat classes, with each call to the provider counted, retried and, if it fails, reported."""

import asyncio
import itertools
import os
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any

from browser_use.llm.base import BaseChatModel
from browser_use.llm.views import ChatInvokeUsage

from harness import Harness
from video import with_uploaded_video

TIMEOUT_SECONDS = int(os.environ.get("EGO2WEB_MODEL_TIMEOUT", "").strip() or 300)
MOST_RETRIES = int(os.environ.get("EGO2WEB_MODEL_RETRIES", "").strip() or 8)
RETRY_FOR_SECONDS = 240
LONGEST_PAUSE_SECONDS = 60
LONGEST_CALL_SECONDS = RETRY_FOR_SECONDS + LONGEST_PAUSE_SECONDS + TIMEOUT_SECONDS
# These reject a temperature, and Browser-Use's own list of them ends at GPT-5.
REASONING_MODEL = re.compile(r"o\d|gpt-([5-9]|\d\d)")


def status_of(error: Exception) -> int | None:
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    return status if isinstance(status, int) else None


async def answered(harness: Harness, send: Callable[[], Awaitable[Any]]) -> Any:
    """Never raises: Browser-Use would take a provider's failure for its own, give up, and be scored for it."""
    give_up_at = time.monotonic() + RETRY_FOR_SECONDS
    for retries in itertools.count():
        try:
            return await asyncio.wait_for(send(), TIMEOUT_SECONDS)
        except Exception as error:  # noqa: BLE001 - each SDK has errors of its own
            status = status_of(error)
            may_pass = status is None or status in (408, 409, 429) or status >= 500
            if not may_pass or retries >= MOST_RETRIES or time.monotonic() > give_up_at:
                harness.tell("model_error", message=str(error) or type(error).__name__, status=status)
                os._exit(1)
        await asyncio.sleep(min(2**retries, LONGEST_PAUSE_SECONDS))


def supervise(
    harness: Harness,
    api: object,
    method: str,
    usage_of: Callable[[Any], ChatInvokeUsage | None],
    adapt: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> None:
    """Wraps the SDK's own method, below Browser-Use's parsing, so that a reply which it rejects is counted too."""
    send = getattr(api, method)

    async def supervised(**request: object) -> Any:
        response = await answered(harness, lambda: send(**adapt(request)))
        usage = usage_of(response)
        written = (usage.prompt_cache_creation_tokens or 0) if usage else 0
        harness.tell(
            "usage",
            model=harness.task["model"],
            inputTokens=usage.prompt_tokens + written if usage else 0,
            cachedInputTokens=(usage.prompt_cached_tokens or 0) if usage else 0,
            cacheWriteTokens=written,
            outputTokens=usage.completion_tokens if usage else 0,
        )
        return response

    setattr(api, method, supervised)


def keep_client(chat: BaseChatModel, client: object) -> BaseChatModel:
    """Browser-Use would make a new, unsupervised client for each call."""
    vars(chat)["get_client"] = lambda: client
    return chat


# Each SDK takes seconds to import, so only the one in use is.
def gemini_chat(harness: Harness, name: str, key: str, url: str) -> BaseChatModel:
    from browser_use.llm.google.chat import ChatGoogle

    chat = ChatGoogle(model=name, api_key=key, vertexai=False, http_options={"base_url": url})
    client = chat.get_client()
    supervise(harness, client.aio.models, "generate_content", chat._get_usage, with_uploaded_video)
    return keep_client(chat, client)


def without_forced_tool(request: dict[str, Any]) -> dict[str, Any]:
    """The newest Claude models reject one. Browser-Use has the same way out, for the models that it knows of."""
    return {name: value for name, value in request.items() if name != "tool_choice"}


def anthropic_chat(harness: Harness, name: str, key: str, url: str) -> BaseChatModel:
    from browser_use.llm.anthropic.chat import ChatAnthropic

    chat = ChatAnthropic(model=name, api_key=key, base_url=url, max_retries=0)
    vars(chat)["_requires_auto_tool_choice"] = lambda: True
    client = chat.get_client()
    supervise(harness, client.messages, "create", chat._get_usage, without_forced_tool)
    return keep_client(chat, client)


async def openai_chat(harness: Harness, name: str, key: str, url: str) -> BaseChatModel:
    from browser_use.llm.openai.chat import ChatOpenAI

    chat = ChatOpenAI(model=name, api_key=key, base_url=url, max_retries=0)
    client = chat.get_client()
    if REASONING_MODEL.match(name):
        chat.reasoning_models = [name]
    if not name:
        served = [model.id for model in (await answered(harness, client.models.list)).data]
        if len(served) != 1:
            raise SystemExit(f"Name one of the server's models in EGO2WEB_MODEL, as local/<name>. It has: {served}")
        chat.model = served[0]
    supervise(harness, client.chat.completions, "create", chat._get_usage)
    return keep_client(chat, client)


async def project_chat(harness: Harness) -> BaseChatModel:
    provider, _, name = harness.task["model"].partition("/")
    key, url = os.environ["EGO2WEB_AGENT_KEY"], os.environ["EGO2WEB_AGENT_URL"]
    if provider == "gemini":
        return gemini_chat(harness, name, key, url)
    if provider == "anthropic":
        return anthropic_chat(harness, name, key, url)
    return await openai_chat(harness, name, key, url)
