import { Option, type Command } from 'commander';
import { displayPath } from '../../util/files.ts';
import { EXPORT_FORMATS, exportRun, type ExportFormat } from '../../data/run/import/exportRun.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { plural } from '../../reporters/format.ts';
import { chooseProjects, folderToWrite } from '../options.ts';

export function define(command: Command): void {
  command
    .argument('<RUN>', 'a run folder')
    .requiredOption('--out <DIR>', 'a new or empty folder', folderToWrite)
    .option('--project <name>', 'export only this project')
    .addOption(new Option('--format <name>', 'the layout to write').choices(EXPORT_FORMATS).default('online-mind2web'))
    .action((dir: string, { out, project, format }: { out: string; project?: string; format: ExportFormat }) => {
      const run = RunFolder.open(dir);
      const { written, unfinished, problems } = exportRun(run, chooseProjects(run, project), out, format);
      for (const problem of problems) console.error(problem);
      console.log(`Wrote ${plural(written, 'episode')} to ${displayPath(out)}.`);
      if (unfinished > 0) console.log(`Left out ${plural(unfinished, 'planned task')} without an episode.`);
      if (problems.length > 0) process.exitCode = 1;
    });
}
