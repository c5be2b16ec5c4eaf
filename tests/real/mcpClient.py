"""An agent on the official Python MCP client. It is scripted, so it is no model. The first argument is its behaviour."""

import asyncio
import json
import os
import re
import sys
import urllib.error
import urllib.request

from mcp.client import Client

URL = os.environ["EGO2WEB_MCP_URL"]


def words(result):
    return "\n".join(part.text for part in result.content if part.type == "text")


def pictures(result):
    return sum(part.type == "image" for part in result.content)


def status_of(url):
    try:
        return urllib.request.urlopen(url).status
    except urllib.error.HTTPError as error:
        return error.code


async def finish(client, task, goal):
    seen = {"instruction": task["instruction"], "url": URL}
    seen["tools"] = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
    seen["otherPath"] = status_of(re.sub(r"/\w+/mcp", "/mcp", URL))
    seen["frames"] = pictures(await client.call_tool("video"))
    seen["watched"] = pictures(await client.call_tool("watch", {"start": 0, "end": 2}))
    start = words(await client.call_tool("observe"))
    for name, call in {
        "badArguments": ("navigate", {"address": "x"}),
        "guarded": ("navigate", {"url": "file:///nothing.txt"}),
    }.items():
        result = await client.call_tool(*call)
        seen[name] = [result.is_error, words(result)]
    link = re.search(r"link .*\[ref=(\w+)\]", words(await client.call_tool("observe")))[1]
    clicked = await client.call_tool("click", {"ref": link})
    seen["clicked"] = [pictures(clicked), words(clicked)]
    origin = re.search(r"Now at (http://[^/]+)", start)[1]
    await client.call_tool("navigate", {"url": origin + goal})
    await client.call_tool("answer", {"text": json.dumps(seen)})


async def main(behaviour, goal=""):
    task = json.load(sys.stdin)
    async with Client(URL) as client:
        if behaviour == "finish":
            await finish(client, task, goal)
        while behaviour == "loop":
            await asyncio.gather(*(client.call_tool("scroll_down") for _ in range(2)))
        if behaviour == "quit":
            print("Out of credit.")


asyncio.run(main(*sys.argv[1:]))
