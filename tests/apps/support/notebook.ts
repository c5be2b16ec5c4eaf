import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scratch } from '../../support/commands.ts';
import { fromPyPI, startServer } from './install.ts';

/** JupyterLab with a Python kernel, a table and a note. It asks for no token, and fetches no news or updates. */
export async function startNotebook() {
  const python = await fromPyPI('jupyter', ['jupyterlab==4.7.0']);
  const [home, work] = [scratch(), scratch()];
  writeFileSync(path.join(work, 'prices.csv'), 'item,price\nmug,8\ntray,12\n');
  writeFileSync(path.join(work, 'notes.md'), '# Notes\n\nCount the mugs.\n');
  const settings = path.join(home, '.jupyter/lab/user-settings/@jupyterlab/apputils-extension');
  mkdirSync(settings, { recursive: true });
  writeFileSync(path.join(settings, 'notification.jupyterlab-settings'), '{ "fetchNews": "false" }');
  const flags = ['--allow-root', '--no-browser', '--IdentityProvider.token=', '--LabApp.extension_manager=readonly'];
  const offline = '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate';
  const command = (address: string) => {
    const [ip, port] = address.split(':');
    return [python, '-m', 'jupyterlab', `--ip=${ip}`, `--port=${port}`, offline, ...flags];
  };
  return startServer(work, command, { HOME: home });
}
