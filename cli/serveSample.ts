// Serves the sample folders given as arguments, and prints the address. Playwright's `webServer` goes through a
// shell, so it gives them in EGO2WEB_SAMPLE_DIRS instead, as a JSON array.
import { z } from 'zod';
import { messageOf } from '../data/errors.ts';
import { readCatalogue } from '../data/sample/catalogue.ts';
import { serveSites } from '../data/sample/sites/server.ts';

try {
  const listed = z.array(z.string()).parse(JSON.parse(process.env.EGO2WEB_SAMPLE_DIRS || '[]'));
  const { origin } = await serveSites([...listed, ...process.argv.slice(2)].map(readCatalogue));
  console.log(`Sample sites at ${origin}`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
