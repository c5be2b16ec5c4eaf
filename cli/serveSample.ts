// Playwright's `webServer` runs this with the sample folders to serve, and reads the address that it prints.
import { messageOf } from '../data/errors.ts';
import { readCatalogue } from '../data/sample/catalogue.ts';
import { serveSites } from '../data/sample/sites/server.ts';

try {
  const { origin } = await serveSites(process.argv.slice(2).map(readCatalogue));
  console.log(`Sample sites at ${origin}`);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
