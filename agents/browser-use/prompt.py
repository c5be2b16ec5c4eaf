"""Browser-Use's system prompt, without what is untrue of the harness's browser."""

import re

from browser_use.agent.prompts import SystemPrompt

MOST_ACTIONS = 5

# Nothing solves a CAPTCHA here, and nothing is drawn into the screenshots.
CORRECTIONS = {
    r"CAPTCHAs are automatically solved.*": "Nothing solves a CAPTCHA for you. Take another way, or stop.",
    r" ?CAPTCHAs are (solved|handled) automatically\.": "",
    r"auto-solved CAPTCHAs, ": "",
    r" with +bounding boxes around interactive elements": "",
    r"If an interactive index .* in the screenshot\.\n": "",
}


def system_prompt() -> str:
    prompt = SystemPrompt(max_actions_per_step=MOST_ACTIONS, use_thinking=False).get_system_message().text
    for untrue, correction in CORRECTIONS.items():
        prompt = re.sub(untrue, correction, prompt)
    return prompt
