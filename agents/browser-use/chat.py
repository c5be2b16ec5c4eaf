"""Browser-Use's own chat classes, pointed at the gateway, which counts each call and tries it again."""

import os
import re
from collections.abc import Callable
from typing import Any

from browser_use.llm.base import BaseChatModel

from video import with_uploaded_video

# Browser-Use and the SDKs would count waits for a provider against their own limits, so only the harness's apply.
NO_LIMIT_SECONDS = 86_400
# These reject a temperature, and Browser-Use's own list of them ends at GPT-5.
REASONING_MODEL = re.compile(r"o\d|gpt-([5-9]|\d\d)")


def adapt_requests(
    chat: BaseChatModel, client: object, api: object, method: str, adapt: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    """Changes each request on its way to the SDK. Browser-Use would otherwise make a new client for each call."""
    send = getattr(api, method)
    setattr(api, method, lambda **request: send(**adapt(request)))
    vars(chat)["get_client"] = lambda: client


# Each SDK takes seconds to import, so only the one in use is.
def gemini_chat(name: str) -> BaseChatModel:
    from browser_use.llm.google.chat import ChatGoogle

    key, url = os.environ["GEMINI_API_KEY"], os.environ["GOOGLE_GEMINI_BASE_URL"]
    chat = ChatGoogle(model=name, api_key=key, vertexai=False, http_options={"base_url": url}, max_retries=1)
    client = chat.get_client()
    adapt_requests(chat, client, client.aio.models, "generate_content", with_uploaded_video)
    return chat


def without_forced_tool(request: dict[str, Any]) -> dict[str, Any]:
    """The newest Claude models reject one. Browser-Use has the same way out, for the models that it knows of."""
    return {name: value for name, value in request.items() if name != "tool_choice"}


def anthropic_chat(name: str) -> BaseChatModel:
    from browser_use.llm.anthropic.chat import ChatAnthropic

    chat = ChatAnthropic(model=name, max_retries=0, timeout=NO_LIMIT_SECONDS)
    vars(chat)["_requires_auto_tool_choice"] = lambda: True
    client = chat.get_client()
    adapt_requests(chat, client, client.messages, "create", without_forced_tool)
    return chat


async def openai_chat(name: str) -> BaseChatModel:
    from browser_use.llm.openai.chat import ChatOpenAI

    chat = ChatOpenAI(model=name, max_retries=0, timeout=NO_LIMIT_SECONDS)
    if REASONING_MODEL.match(name):
        chat.reasoning_models = [name]
    if not name:
        served = [model.id for model in (await chat.get_client().models.list()).data]
        if len(served) != 1:
            raise SystemExit(f"Name one of the server's models in EGO2WEB_MODEL, as local/<name>. It has: {served}")
        chat.model = served[0]
    return chat


async def project_chat(model: str) -> BaseChatModel:
    provider, _, name = model.partition("/")
    makers = {"gemini": gemini_chat, "anthropic": anthropic_chat}
    chat = makers[provider](name) if provider in makers else await openai_chat(name)
    # The gateway counts the tokens. Browser-Use would drop a good reply whose counts lack a field.
    vars(chat)["_get_usage"] = lambda _response: None
    return chat
