import path from 'node:path';
import { fromNpm, serveFolder, textOf } from './install.ts';

const LEAFLET = 'leaflet@1.9.4';
const TILE = `<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256">
  <path d="M0 0h256v256H0z" fill="#e8e4d8"/><path d="M0 90h256M150 0v256" stroke="#fff" stroke-width="8"/></svg>`;

/** A Leaflet map with markers, shapes and a layer switch. */
export async function startMap() {
  return serveFolder(path.join(await fromNpm('leaflet', [LEAFLET]), 'leaflet/dist'), {
    '/': textOf('map.html'),
    '/tile.svg': (response) => response.writeHead(200, { 'content-type': 'image/svg+xml' }).end(TILE),
  });
}
