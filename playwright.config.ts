import { defineConfig } from '@playwright/test';
import { ego2webConfig, ego2webProjects, persona2webProjects, type Ego2WebOptions } from 'playwright-ego2web';

export default defineConfig<Ego2WebOptions>({
  ...ego2webConfig(),
  projects: [
    // offline, gemini, gpt, claude, local, the paper's other agents and the ablation
    ...ego2webProjects(),
    // persona-offline, and the built-in agent and AgentOccam under each history scheme
    ...persona2webProjects(),
  ],
});
