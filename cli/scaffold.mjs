/** What `ego2web init` writes: this checkout's own files, so that the two cannot drift apart. */
export const SCAFFOLD = [
  'playwright.config.ts',
  'tests/ego2web.spec.ts',
  'tests/persona2web.spec.ts',
  '.env.example',
  '.github/workflows/ego2web.yml',
];

/**
 * Where the build keeps a copy, under a name that no tool takes for a config or a test.
 * @param {string} file
 * @returns {string}
 */
export const templatePath = (file) => `dist/templates/${file.replace(/\W+/g, '-').replace(/^-/, '')}.txt`;
