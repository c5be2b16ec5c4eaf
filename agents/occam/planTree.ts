interface PlanNode {
  id: number;
  intent: string;
  parent?: PlanNode;
  /** Why the agent gave it up. */
  dropped?: string;
  /** What happened while the agent worked on it. */
  steps: string[];
}

const lineage = (plan: PlanNode): PlanNode[] => [plan, ...(plan.parent ? lineage(plan.parent) : [])];

/** AgentOccam's tree of plans. It is also the agent's memory: only the active plan's steps are shown again. */
export class PlanTree {
  private active: PlanNode = { id: 0, intent: 'Do the task', steps: [] };
  private readonly plans = [this.active];

  /** The plans that the agent may branch from or return to. */
  openIds(): number[] {
    return this.plans.filter((plan) => lineage(plan).every(({ dropped }) => dropped === undefined)).map(({ id }) => id);
  }

  /** Starts a sub-plan, which has no steps yet. */
  branch(parentId: number, intent: string): void {
    this.active = { id: this.plans.length, intent, parent: this.plans[parentId], steps: [] };
    this.plans.push(this.active);
  }

  /** Gives up the branch that the agent is on, and returns to an earlier plan. */
  prune(resumedId: number, reason: string): void {
    const resumed = this.plans[resumedId] ?? this.active;
    const kept = lineage(resumed);
    for (const plan of lineage(this.active)) {
      if (!kept.includes(plan)) plan.dropped = reason;
    }
    this.active = resumed;
  }

  record(step: string): void {
    this.active.steps.push(step);
  }

  activeSteps(): readonly string[] {
    return this.active.steps;
  }

  describe(parent?: PlanNode): string[] {
    return this.plans
      .filter((plan) => plan.parent === parent)
      .flatMap((plan) => {
        const state =
          plan === this.active ? ' (active)' : plan.dropped === undefined ? '' : ` (given up: ${plan.dropped})`;
        return [`[${plan.id}] ${plan.intent}${state}`, ...this.describe(plan).map((line) => `  ${line}`)];
      });
  }
}
