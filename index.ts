export type { Agent } from './agents/agent.ts';
