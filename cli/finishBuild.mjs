// What the compiler leaves undone.
import fs from 'node:fs';
import { SCAFFOLD, templatePath } from './scaffold.mjs';

fs.chmodSync('dist/cli/main.js', 0o755);
for (const file of SCAFFOLD) fs.cpSync(file, templatePath(file));
