import { FAILURE_CAUSES } from '../../data/tasks/persona2web/rubric.ts';
import type { BenchmarkReport } from '../benchmarks.ts';
import { personaSummary } from './scores.ts';
import { personaTables } from './tables.ts';

export const persona2webReport: BenchmarkReport = {
  title: 'Persona2Web',
  groupName: 'level',
  failureTypes: FAILURE_CAUSES,
  summaryFields: (plan, rows) => ({ persona: personaSummary(plan, rows) }),
  tables: personaTables,
  taskUser: ({ persona }) => persona?.user,
  taskFacts: ({ persona }) => [['Meant', persona?.explicitInstruction]],
};
