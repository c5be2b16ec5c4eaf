import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scratch } from '../../support/commands.ts';
import { cached, installDebianPackages, run, startServer } from './install.ts';

export const WIKI_USER = { name: 'Admin', password: 'a-password-for-tests' };

const KINDS = ['Green', 'Black', 'White', 'Oolong'];
/** The table at the end of the article "Tea". The names and figures are made up. */
export const TEAS = ['Amber', 'Birch', 'Cloud', 'Dune', 'Ember', 'Fern', 'Glacier', 'Heron'].flatMap((first, row) =>
  ['Leaf', 'Needle', 'Pearl'].map((second, column) => ({
    name: `${first} ${second}`,
    kind: KINDS[(row + column) % 4]!,
    celsius: 70 + ((row * 7 + column * 11) % 29),
    seconds: 45 + 15 * ((row * 5 + column * 3) % 13),
  })),
);

const section = (title: string) => `== ${title} ==
${`The ${title.toLowerCase()} of tea differs from place to place. Most cooks use a [[Kettle|kettle]] and a '''warm''' [[Teapot|pot]], and some prefer [[Coffee|coffee]]. `.repeat(4)}<ref>A note on ${title.toLowerCase()}.</ref>
`;

const ARTICLES = {
  'Main Page': 'This wiki is about drinks: [[Tea]], [[Coffee]] and the [[Kettle]]. See [[Special:AllPages|all pages]].',
  Tea: `'''Tea''' is a drink made by steeping leaves in hot water.
<div class="mw-collapsible mw-collapsed">Other names<div class="mw-collapsible-content">Cha, [[Chai|chai]]</div></div>
${['History', 'Growing', 'Harvest', 'Drying', 'Trade', 'Storage', 'Serving', 'Etiquette'].map(section).join('\n')}
== Brewing ==
{| class="wikitable sortable"
! Tea !! Kind !! Water (°C) !! Time (s)
${TEAS.map(({ name, kind, celsius, seconds }) => `|-\n| [[${name}]] || ${kind} || ${celsius} || ${seconds}`).join('\n')}
|}
== Notes ==
<references />
[[Category:Drinks]]`,
  Coffee: "'''Coffee''' is brewed from roasted beans, unlike [[Tea|tea]]. [[Category:Drinks]]",
  Kettle: "A '''kettle''' boils water for [[Tea|tea]].",
  Teapot: "A '''teapot''' holds [[Tea|tea]] while it steeps.",
};

const SETTINGS = `<?php
$wgSitename = 'Drinks';
$wgServer = 'http://' . ( $_SERVER['HTTP_HOST'] ?? '127.0.0.1' );
$wgScriptPath = '';
$wgUsePathInfo = false;
$wgDBtype = 'sqlite';
$wgDBname = 'wiki';
$wgSQLiteDataDir = $wgCacheDirectory = getenv( 'WIKI_DATA' );
$wgSecretKey = str_repeat( 'tests', 13 );
$wgPingback = $wgEnableEmail = false;
$wgJobRunRate = 0;
$wgExtensionDirectory = "$IP/extensions-core";
$wgExtensionAssetsPath = '/extensions-core';
wfLoadSkins( [ 'Vector', 'MinervaNeue', 'Timeless' ] );
wfLoadExtensions( [ 'Cite', 'WikiEditor' ] );
$wgDefaultSkin = 'vector-2022';
`;

/** Debian's MediaWiki. The package is unpacked, since installing it would start Apache on port 80. */
export async function startWiki() {
  await installDebianPackages(['php-cli', 'php-sqlite3', 'php-intl', 'php-mbstring', 'php-xml']);
  const unpacked = await cached('mediawiki', 'mediawiki mediawiki-classes', (dir) => {
    run(dir, ['apt-get', 'download', '-qq', 'mediawiki', 'mediawiki-classes']);
    for (const file of readdirSync(dir)) {
      run(dir, ['dpkg', '--extract', file, '.']);
      rmSync(path.join(dir, file));
    }
  });
  const root = path.join(unpacked, 'usr/share/mediawiki');
  const envFor = (dir: string) => ({ WIKI_DATA: dir, MW_CONFIG_FILE: path.join(dir, 'LocalSettings.php') });
  const seeded = await cached('wiki-data', SETTINGS + JSON.stringify(ARTICLES), (dir) => {
    const database = ['--dbtype=sqlite', '--dbname=wiki', `--dbpath=${dir}`, `--confpath=${dir}`];
    run(root, [
      'php',
      'maintenance/install.php',
      ...database,
      `--pass=${WIKI_USER.password}`,
      'Drinks',
      WIKI_USER.name,
    ]);
    writeFileSync(envFor(dir).MW_CONFIG_FILE, SETTINGS);
    for (const [title, text] of Object.entries(ARTICLES))
      run(root, ['php', 'maintenance/edit.php', '--user', WIKI_USER.name, title], envFor(dir), text);
    run(root, ['php', 'maintenance/runJobs.php'], envFor(dir));
  });
  const data = scratch();
  cpSync(seeded, data, { recursive: true, preserveTimestamps: true });
  return startServer(root, (address) => ['php', '-d', 'opcache.enable_cli=1', '-S', address], envFor(data));
}
