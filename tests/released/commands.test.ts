import { expect, test } from 'vitest';
import { ego2web } from '../support/commands.ts';

// commands.slow.test.ts or commands-0.2.0.slow.test.ts uses each of them. `=` marks a flag that takes a value.
const FLAGS = {
  init: '',
  doctor: '--no-calls',
  download: '--out= --repo= --revision=',
  sample: '--seed= --out= --personas',
  report: '--out= --judge= --no-allure --open --no-footage',
  judge: '--judge= --model= --project= --concurrency= --max-usd=',
  calibrate: '--judge= --model= --seed= --out= --json --concurrency= --max-usd=',
  label: '--as= --port= --no-open --first= --project= --seed= --from= --columns=',
  agreement: '--labels= --verdicts= --columns= --verdict-columns= --json',
  compare: '--judge= --json --latex',
  import: '--out= --data= --agent= --instruction= --ids-only',
  export: '--out= --project= --format=',
  generate: '--out= --model= --caption-model= --sites= --mix= --tasks= --concurrency= --yes',
  verify: '--as= --port= --no-open --screened-out',
  personas: '--out= --users= --records= --areas= --seed= --model=',
};

test.each(Object.entries(FLAGS))('ego2web %s offers its released flags', async (command, flags) => {
  const { code, output } = await ego2web([command, '--help']);
  expect({ code, output }).toEqual({ code: 0, output: expect.stringContaining(`ego2web ${command}`) });
  const offered = [...output.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)( [<[])?/gm)].map(
    ([, flag, value]) => flag + (value ? '=' : ''),
  );
  expect(offered).toEqual(expect.arrayContaining(flags.split(' ').filter(Boolean)));
});
