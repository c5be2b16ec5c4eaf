import { PlaywrightAgent } from '@midscene/web/playwright/agent';
import { chromium } from 'playwright';

const browser = await chromium.connectOverCDP(process.env.CDP_URL);
const page = browser.contexts()[0].pages()[0];
await page.setViewportSize({ width: 1280, height: 720 });
const agent = new PlaywrightAgent(page);
for (let click = 0; click < Number(process.env.CLICKS); click++) await agent.aiTap('the Count button');
process.exit();
