import { fromNpm, serveFolder, textOf } from './install.ts';

/** A back office made of Ant Design's own components: a form, a table, menus, a dialog and a drawer. */
export async function startOrders() {
  const modules = await fromNpm('antd', ['antd@5.27.4', 'react@18.3.1', 'react-dom@18.3.1', 'dayjs@1.11.13']);
  return serveFolder(modules, { '/': textOf('orders.html') });
}
