import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { loadDotEnv } from '../../data/env.ts';
import { scratch } from '../support/commands.ts';

const CLEAN = 'EGO2WEB_MODEL=local/small\nOPENAI_API_KEY=marker-key\n';

function load(content: string | Buffer) {
  loadDotEnv(scratch({ '.env': content }));
  return [process.env.EGO2WEB_MODEL, process.env.OPENAI_API_KEY];
}

beforeEach(() => void vi.stubEnv('EGO2WEB_MODEL', undefined).stubEnv('OPENAI_API_KEY', undefined));
afterEach(() => vi.unstubAllEnvs());

test.each<[string, string | Buffer]>([
  ['a byte-order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ["PowerShell's UTF-16", Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
  ['exports, quotes and comments', `# mine\nexport EGO2WEB_MODEL = "local/small" # cheap\nOPENAI_API_KEY='marker-key'`],
  ['an invisible character from a paste', CLEAN.replace('marker', '\u200Bmarker')],
  ["another tool's odd line", `${CLEAN}source ./other\n`],
])('a .env with %s gives the clean result', (_, content) => {
  expect(load(content)).toEqual(['local/small', 'marker-key']);
});

test('the environment wins, unless its value is empty', () => {
  vi.stubEnv('EGO2WEB_MODEL', 'local/large').stubEnv('OPENAI_API_KEY', '');
  expect(load(CLEAN)).toEqual(['local/large', 'marker-key']);
});

test.each([
  ['OPENAI_API_KEY=“marker-key”', 'curly or unmatched quotes'],
  ['$env:OPENAI_API_KEY="marker-key"', 'NAME=value'],
  ['OPENAI_API_KEY marker-key', 'NAME=value'],
  ['openai_api_key=marker-key', 'in capitals'],
])('%s is refused by line, without showing the key', (line, cause) => {
  expect(() => load(`# keys\n${line}`)).toThrow(new RegExp(`^(?!.*marker).*\\.env, line 2: .*${cause}`));
});
