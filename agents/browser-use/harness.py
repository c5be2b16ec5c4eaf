"""The command protocol of docs/your-agent.md, from the command's side."""

import asyncio
import json
import os
import sys
from typing import Any, NotRequired, TypedDict

PROTOCOL_VERSION = 1


class Frame(TypedDict):
    seconds: float
    path: str


class Video(TypedDict):
    perception: str
    path: NotRequired[str]
    frames: NotRequired[list[Frame]]
    captions: NotRequired[str]


class Tool(TypedDict):
    name: str
    description: str
    input: dict[str, Any]


class Task(TypedDict):
    formatVersion: int
    instruction: str
    video: Video | None
    tools: list[Tool]
    cdpUrl: str
    model: str
    rules: str
    maxSteps: int


class Harness:
    """Reads the task, then takes standard output for itself so that no library's print can pass for a report."""

    def __init__(self) -> None:
        self.task: Task = json.loads(sys.stdin.readline())
        if self.task["formatVersion"] != PROTOCOL_VERSION:
            sys.exit(f"This adapter speaks version {PROTOCOL_VERSION} of the protocol.")
        self.steps_left = self.task["maxSteps"]
        self._reports = os.fdopen(os.dup(sys.stdout.fileno()), "w")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def tell(self, kind: str, **fields: object) -> None:
        print(json.dumps({"type": kind, **fields}), file=self._reports, flush=True)

    async def ask(self, kind: str, **fields: object) -> dict[str, Any]:
        self.tell(kind, **fields)
        reply: dict[str, Any] = json.loads(await asyncio.to_thread(sys.stdin.readline))
        self.steps_left = reply.get("stepsLeft", self.steps_left)
        return reply
