import { z } from 'zod';

export const OWNERS = ['agent', 'site', 'provider', 'machine', 'harness'] as const;
export type Owner = (typeof OWNERS)[number];

/** These owners' faults may soon be gone. A crash of the agent or of the harness would only repeat. */
export const RETRIED_OWNERS: readonly Owner[] = ['site', 'provider', 'machine'];

export const faultSchema = z.object({
  owner: z.enum(OWNERS),
  message: z.string(),
  /** What failed, in a form that is the same from task to task, such as `HTTP 503`. */
  reason: z.string().optional(),
  /** The site that was down, as the task names it. */
  site: z.string().optional(),
  /** Its front pages, none of which answered. */
  addresses: z.array(z.string()).optional(),
});
export type Fault = z.infer<typeof faultSchema>;

/** An error whose owner was decided where it was caught. */
export class FaultError extends Error {
  override name = 'FaultError';
  readonly fault: Fault;

  constructor(fault: Fault, options?: ErrorOptions) {
    super(fault.message, options);
    this.fault = fault;
  }
}

export const BROWSER_LOST = 'The browser closed or crashed during the task.';

export const machineFault = (message: string, options?: ErrorOptions): FaultError =>
  new FaultError({ owner: 'machine', message }, options);

/** Playwright's retries and Allure's categories can only match text, so a test's error starts with its owner. */
export const taggedMessage = ({ owner, message }: Fault): string => `[${owner}] ${message}`;

/** Matches only at the start, where no page, agent or provider can put words. */
export const tagPattern = (owners: readonly Owner[]): RegExp => new RegExp(`^(Error: )?\\[(${owners.join('|')})\\] `);

/** Endings that count against the agent, but that a reader of its score should know of. */
export const NOTABLE_ENDINGS = {
  refusal: "the model's refusal",
  filter: "the provider's content filter",
  'safety-confirmation': 'a safety confirmation that the provider wants from a person',
  'output-limit': 'our limit on output tokens',
  crash: "the agent's own crash",
} as const;
export type NotableEnding = keyof typeof NOTABLE_ENDINGS;
export const notableEndingSchema = z.enum(Object.keys(NOTABLE_ENDINGS) as NotableEnding[]);
