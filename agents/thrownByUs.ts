const thrown = new WeakSet<Error>();

/** Throws an error of the harness's into an agent, and remembers it so that it is not taken for the agent's crash. */
export function passOn(error: unknown): never {
  if (error instanceof Error) thrown.add(error);
  throw error;
}

export const wasThrownByUs = (error: unknown): boolean => error instanceof Error && thrown.has(error);
