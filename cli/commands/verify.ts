import type { Command } from 'commander';
import { writeDataset } from '../../data/authoring/drafts.ts';
import { displayPath } from '../../util/files.ts';
import { shellWord } from '../../util/names.ts';
import { count } from '../../reporters/stats/basics.ts';
import { verifyBackend } from '../../review/verify/backend.ts';
import { personOf, showPage, withPageOptions, type PageOptions } from '../reviewPage.ts';

async function verify(dir: string, options: PageOptions & { screenedOut?: boolean }): Promise<void> {
  const person = personOf(options);
  const backend = verifyBackend(dir, { ...options, person });
  // If an earlier command was killed just after it stored a review, the task files still lack that review.
  await writeDataset(dir);
  console.log(`Verifying ${displayPath(dir)} as ${person}.`);
  await showPage(backend, options);
  const { entries } = backend.queue();
  const [accepted, rejected, waiting] = [true, false, undefined].map((yes) =>
    count(entries, ({ decision }) => decision?.yes === yes),
  );
  console.log(`\n${accepted} accepted, ${rejected} rejected, ${waiting} not yet reviewed.`);
  if (accepted)
    console.log(`Run them: EGO2WEB_DATA=${shellWord(displayPath(dir))} npx playwright test --project=gemini`);
}

export function define(command: Command): void {
  withPageOptions(command)
    .argument('<dir>', 'the folder that `ego2web generate` wrote')
    .option('--screened-out', 'also offer the drafts that screening turned down')
    .action(verify);
}
