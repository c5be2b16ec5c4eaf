import { beforeEach } from 'vitest';
import { loadDotEnv } from '../../data/env.ts';
import { isSetUp, parseModelId } from '../../models/connection.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { ROOT } from '../support/commands.ts';

loadDotEnv(ROOT);

export const HOSTED = [DEFAULT_MODELS.gemini, DEFAULT_MODELS.openai, DEFAULT_MODELS.anthropic];

/** `EGO2WEB_MODEL` takes the place of its provider's default. */
export function chosen(id: string): string {
  const named = process.env.EGO2WEB_MODEL;
  return named && parseModelId(named).provider === parseModelId(id).provider ? named : id;
}

export function skipWithoutKey(id: string) {
  beforeEach(({ skip }) => {
    if (isSetUp(id)) return;
    const { provider } = parseModelId(id);
    skip(`${provider === 'local' ? 'EGO2WEB_LOCAL_URL' : `${provider.toUpperCase()}_API_KEY`} is not set`);
  });
}
