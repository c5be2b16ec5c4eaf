import { expect, test } from 'vitest';
import type { Observation } from '../../agents/browser/actions.ts';
import { moveSchema, movesFor } from '../../agents/builtin/moves.ts';
import { createModel } from '../../models/providers.ts';
import { saying, useProvider } from '../models/support.ts';

test('a local model is held to the references that it was shown, under a prompt that stays the same', async () => {
  const provider = await useProvider();
  const screens = [
    { snapshot: '- link "Shoes" [ref=e6]\n- button [ref=f1e2]', result: 'Shoes [ref=e6]\nNext [ref=e40]' },
    { snapshot: '- text: Nothing to press' },
  ];
  for (const screen of screens) {
    await createModel('local/').generate({
      ...saying('Go.'),
      schema: moveSchema(movesFor(['click']), screen as Observation),
    });
  }
  const [withControls, without] = provider.calls;
  expect(withControls.schema?.properties.ref.anyOf[0].enum).toEqual(['e6', 'f1e2', 'e40']);
  expect(JSON.stringify(without.schema?.properties.ref)).not.toContain('enum');
  expect(withControls.system).toBe(without.system);
});
