// Serves the sample folders given as arguments, and prints the address. Playwright's `webServer` goes through a
// shell, so it gives them in EGO2WEB_SAMPLE_DIRS instead, as a JSON array.
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { messageOf } from '../util/errors.ts';
import { readCatalogue } from '../data/sample/catalogue.ts';
import { serveSites } from '../data/sample/sites/server.ts';

try {
  const { values, positionals } = parseArgs({
    options: { 'until-input-ends': { type: 'boolean' } },
    allowPositionals: true,
  });
  const listed = z.array(z.string()).parse(JSON.parse(process.env.EGO2WEB_SAMPLE_DIRS || '[]'));
  const { origin } = await serveSites([...listed, ...positionals].map(readCatalogue));
  // Playwright holds the input open for as long as it lives, and cannot stop the server if it is killed.
  if (values['until-input-ends']) process.stdin.on('end', () => process.exit()).resume();
  console.log(`Sample sites at ${origin}`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
