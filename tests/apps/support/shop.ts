import { cpSync } from 'node:fs';
import { scratch } from '../../support/commands.ts';
import { besideThis, cached, fromPyPI, run, startServer, textOf } from './install.ts';

const OSCAR = ['django-oscar[sorl-thumbnail]==4.2.1', 'Whoosh==2.7.4'];
export const SHOP_STAFF = { email: 'staff@shop.example', password: 'a-password-for-tests' };

/** django-oscar with 25 products, from "Red mug" at £8.50 to "White plate" at £52.50, and a checkout for guests. */
export async function startShop() {
  const shop = [await fromPyPI('oscar', OSCAR), besideThis('shop.py')];
  const seeded = await cached('shop-data', OSCAR.join() + textOf('shop.py'), (dir) =>
    run(dir, [...shop, 'seed'], { SHOP_DATA: dir }),
  );
  const data = scratch();
  cpSync(seeded, data, { recursive: true });
  const app = await startServer(data, (address) => [...shop, 'runserver', '--noreload', '--skip-checks', address], {
    SHOP_DATA: data,
  });
  const orderCount = async () => Number(await (await fetch(`${app.origin}/order-count`)).text());
  return { ...app, orderCount };
}
