"""Puts the task's video before Browser-Use's model."""

import base64
import os
from pathlib import Path
from typing import Any

from browser_use.agent.views import AgentOutput
from browser_use.llm.base import BaseChatModel
from browser_use.llm.messages import BaseMessage, ContentPartImageParam, ContentPartTextParam, ImageURL, UserMessage

from harness import Video

Part = ContentPartTextParam | ContentPartImageParam
# Browser-Use's messages have no part for video, so its address stands in for it until they become Gemini's.
VIDEO_URI = os.environ.get("EGO2WEB_AGENT_VIDEO", "")


def jpeg(path: str) -> Part:
    url = f"data:image/jpeg;base64,{base64.b64encode(Path(path).read_bytes()).decode()}"
    return ContentPartImageParam(image_url=ImageURL(url=url, media_type="image/jpeg"))


def with_uploaded_video(request: dict[str, Any]) -> dict[str, Any]:
    """Turns the stand-in text in a request to Gemini into the video."""
    from google.genai import types

    for content in request["contents"]:
        content.parts = [
            types.Part.from_uri(file_uri=VIDEO_URI, mime_type="video/mp4") if part.text == VIDEO_URI else part
            for part in content.parts
        ]
    return request


def parts_of(video: Video) -> list[Part]:
    if "path" in video:
        return [ContentPartTextParam(text="The video:"), ContentPartTextParam(text=VIDEO_URI)]
    if "captions" in video:
        return [ContentPartTextParam(text=f"Captions of the video:\n{video['captions']}")]
    if "frames" not in video:
        return [ContentPartTextParam(text="The video is not available. Do your best without it.")]
    parts: list[Part] = [ContentPartTextParam(text="Frames of the video, in order.")]
    for frame in video["frames"]:
        parts += [ContentPartTextParam(text=f"At {frame['seconds']:.1f} s:"), jpeg(frame["path"])]
    return parts


def led_by(parts: list[Part], messages: list[BaseMessage]) -> list[BaseMessage]:
    at, first = next((at, each) for at, each in enumerate(messages) if isinstance(each, UserMessage))
    own = [ContentPartTextParam(text=first.content)] if isinstance(first.content, str) else first.content
    return [*messages[:at], first.model_copy(update={"content": [*parts, *own]}), *messages[at + 1 :]]


def show_at_each_step(chat: BaseChatModel, video: Video) -> None:
    """Browser-Use's `sample_images` would not do: it drops them on a blank page, which is where most tasks start."""
    parts = parts_of(video)
    invoke = chat.ainvoke

    async def with_video(messages: list[BaseMessage], output_format: Any = None, **options: Any) -> Any:
        is_step = output_format is not None and issubclass(output_format, AgentOutput)
        return await invoke(led_by(parts, messages) if is_step else messages, output_format, **options)

    vars(chat)["ainvoke"] = with_video
