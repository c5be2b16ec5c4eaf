export { test } from './fixtures/test.ts';
export { expect } from './fixtures/matchers.ts';
export { ego2webTasks } from './fixtures/ego2web/benchmark.ts';
export { ego2webTask } from './fixtures/ego2web/specTask.ts';
export { ego2webConfig } from './fixtures/config/config.ts';
export { withEgo2Web } from './fixtures/withEgo2Web.ts';
export { ablationProjects, ego2webProject, ego2webProjects } from './fixtures/ego2web/projects.ts';
export { persona2webTasks } from './fixtures/persona2web/benchmark.ts';
export { persona2webProject, persona2webProjects, schemeProjects } from './fixtures/persona2web/projects.ts';
export {
  agentOccam,
  browserUseAgent,
  claudeComputerUse,
  geminiComputerUse,
  gptComputerUse,
  seeActAgent,
} from './agents/shipped.ts';
export { builtInAgent } from './agents/builtin/agent.ts';
export { commandAgent, mcpAgent } from './agents/command/agent.ts';
export { actionWiseJudge, outcomeOnlyJudge } from './judge/persona2web/baselines.ts';
export type { Ego2WebOptions } from './fixtures/config/options.ts';

export { ego2webJudge, ego2webJudgeWith } from './judge/ego2web.ts';
export { rubricJudge } from './judge/rubric/index.ts';
export { webJudge } from './judge/webJudge.ts';
export { webVoyagerJudge } from './judge/webVoyager.ts';
export { askModel } from './judge/parts/askModel.ts';
export { untrusted, UNTRUSTED_RULE } from './judge/parts/untrusted.ts';
export { withContext } from './agents/context/context.ts';
export { ToolRefusal } from './agents/context/tool.ts';
export { image } from './models/model.ts';
export { ActionError, StepLimitError } from './agents/browser/actions.ts';
export { FatalModelError, ModelError } from './models/errors.ts';

export type { Agent, AgentContext } from './agents/agent.ts';
export type { TaskContext } from './agents/context/context.ts';
export type { Ego2WebFixtures } from './fixtures/test.ts';
export type { Tool } from './agents/context/tool.ts';
export type { Action, Observation } from './agents/browser/actions.ts';
export type { Judge, JudgeInput } from './judge/judge.ts';
export type { Model, ModelReply, ModelRequest } from './models/model.ts';
export type { Episode, Judgement } from './data/run/records.ts';
