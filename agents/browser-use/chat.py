"""Browser-Use's own chat classes, with each call to the provider counted, and retried when the harness says so."""

import asyncio
import json
import os
import re
from collections.abc import Awaitable, Callable
from typing import Any

from browser_use.llm.base import BaseChatModel
from browser_use.llm.views import ChatInvokeUsage

from harness import Harness
from video import with_uploaded_video

TIMEOUT_SECONDS = int(os.environ.get("EGO2WEB_MODEL_TIMEOUT", "").strip() or 300)
# These reject a temperature, and Browser-Use's own list of them ends at GPT-5.
REASONING_MODEL = re.compile(r"o\d|gpt-([5-9]|\d\d)")


def status_of(error: Exception) -> int | None:
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    return status if isinstance(status, int) else None


def failure_of(error: Exception) -> dict[str, object]:
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    asked = headers.get("retry-after", "")
    # Gemini names its wait and its quota in the body alone.
    body = getattr(error, "details", None)
    return {
        "message": json.dumps(body) if isinstance(body, dict) else str(error) or type(error).__name__,
        "status": status_of(error),
        "retryAfter": int(asked) if asked.isdecimal() else None,
    }


def ending_of(response: Any) -> dict[str, object]:
    """The finish reason of a reply from any of the three SDKs, and the error that may come in its place."""
    first = (getattr(response, "candidates", None) or getattr(response, "choices", None) or [response])[0]
    reason = (
        getattr(getattr(response, "prompt_feedback", None), "block_reason", None)
        or ("refusal" if getattr(getattr(first, "message", None), "refusal", None) else None)
        or getattr(first, "finish_reason", None)
        or getattr(first, "stop_reason", None)
    )
    if "reasoning_extraction" in str(getattr(response, "stop_details", "")):
        reason = "reasoning_extraction"
    return {"finishReason": reason, "error": getattr(response, "error", None) or getattr(first, "error", None)}


async def answered(harness: Harness, send: Callable[[], Awaitable[Any]], count: Callable[[Any], None]) -> Any:
    """Never raises, or Browser-Use would be scored for its provider. The harness waits, retries or ends us."""
    harness.tell("model_call")
    while True:
        try:
            response = await asyncio.wait_for(send(), TIMEOUT_SECONDS)
        except Exception as error:  # noqa: BLE001 - each SDK has errors of its own
            await harness.ask("model_error", **failure_of(error))
            continue
        count(response)
        if (await harness.ask("model_reply", **ending_of(response)))["type"] == "accepted":
            return response


def supervise(
    harness: Harness,
    api: object,
    method: str,
    usage_of: Callable[[Any], ChatInvokeUsage | None],
    adapt: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> None:
    """Wraps the SDK's own method, below Browser-Use's parsing, so that a reply which it rejects is counted too."""
    send = getattr(api, method)

    def count(response: Any) -> None:
        usage = usage_of(response) if getattr(response, "usage", True) else None
        written = (usage.prompt_cache_creation_tokens or 0) if usage else 0
        harness.tell(
            "usage",
            model=harness.task["model"],
            inputTokens=usage.prompt_tokens + written if usage else 0,
            cachedInputTokens=(usage.prompt_cached_tokens or 0) if usage else 0,
            cacheWriteTokens=written,
            outputTokens=usage.completion_tokens if usage else 0,
        )

    async def supervised(**request: object) -> Any:
        return await answered(harness, lambda: send(**adapt(request)), count)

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


async def served_models(harness: Harness, list_models: Callable[[], Awaitable[Any]]) -> list[str]:
    harness.tell("model_call")
    while True:
        try:
            return [model.id for model in (await asyncio.wait_for(list_models(), TIMEOUT_SECONDS)).data]
        except Exception as error:  # noqa: BLE001 - as above
            await harness.ask("model_error", **failure_of(error))


async def openai_chat(harness: Harness, name: str, key: str, url: str) -> BaseChatModel:
    from browser_use.llm.openai.chat import ChatOpenAI

    chat = ChatOpenAI(model=name, api_key=key, base_url=url, max_retries=0)
    client = chat.get_client()
    if REASONING_MODEL.match(name):
        chat.reasoning_models = [name]
    if not name:
        served = await served_models(harness, client.models.list)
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
