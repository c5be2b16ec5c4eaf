import asyncio
import os

from browser_use import Agent, BrowserSession, ChatOpenAI


async def main():
    browser = BrowserSession(cdp_url=os.environ["CDP_URL"], keep_alive=True, viewport={"width": 1280, "height": 720})
    model = ChatOpenAI(model="gpt-4.1", api_key="loopback", base_url=os.environ["MODEL_URL"])
    # Its judge runs once, after the last step.
    agent = Agent(task="Keep clicking Count.", llm=model, browser_session=browser, use_judge=False)
    await agent.run(max_steps=int(os.environ["CLICKS"]) + 1)
    os._exit(0)


asyncio.run(main())
