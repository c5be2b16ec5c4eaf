import { Stagehand } from '@browserbasehq/stagehand';

const { CDP_URL, MODEL_URL, CLICKS } = process.env;
const { webSocketDebuggerUrl } = await (await fetch(`${CDP_URL}/json/version`)).json();
const model = { modelName: 'anthropic/claude-sonnet-4-6', apiKey: 'loopback', baseURL: MODEL_URL };
const localBrowserLaunchOptions = { cdpUrl: webSocketDebuggerUrl, viewport: { width: 1280, height: 720 } };
const stagehand = new Stagehand({ env: 'LOCAL', model, localBrowserLaunchOptions });
await stagehand.init();
const agent = stagehand.agent({ mode: 'cua', model });
await agent.execute({ instruction: 'Keep clicking Count.', maxSteps: Number(CLICKS) });
process.exit();
