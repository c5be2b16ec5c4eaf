import { Markup } from '../../../util/markup.ts';

/** One sheet for all the sites. Each sets `--brand`, and has its kind as a class. */
export const STYLE = new Markup(`<style>
* { box-sizing: border-box }
body { margin: 0; font: 16px/1.5 Inter, "Segoe UI", "Liberation Sans", Arial, sans-serif; color: #1f2328; background: #f7f7f5 }
a { color: var(--brand, #1f66c1); text-decoration: none }
a:hover { text-decoration: underline }
h1 { margin: 0 0 12px; font-size: 30px; line-height: 1.2 }
h2 { margin: 20px 0 12px; font-size: 19px }
ul { margin: 0; padding: 0; list-style: none }
small, footer { display: block; color: #62676e; font-size: 14px }
footer { padding: 32px; text-align: center }
main { max-width: 1120px; min-height: 72vh; margin: auto; padding: 20px }
button, .button { display: inline-block; padding: 10px 22px; border: 0; border-radius: 8px; background: var(--brand); color: #fff; font: inherit; font-weight: 600; cursor: pointer }
button.quiet { background: #eceeed; color: inherit }
.logo { width: 30px; fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linejoin: round; stroke-linecap: round }

header { display: flex; flex-wrap: wrap; gap: 12px 28px; align-items: center; padding: 12px max(20px, 50% - 540px); background: var(--brand) }
header a { color: #fff }
header .brand { display: flex; gap: 8px; font-size: 22px; font-weight: 700 }
header form { display: flex; flex: 1 }
header input { flex: 1; padding: 10px 14px; border: 0; border-radius: 8px 0 0 8px; font: inherit }
header button { border-radius: 0 8px 8px 0; background: #0005 }

.portal { padding-top: 72px; text-align: center }
.portal nav { display: flex; flex-wrap: wrap; gap: 20px; justify-content: center; margin-top: 36px }
.portal nav a { display: grid; gap: 2px; justify-items: center; width: 300px; padding: 26px 12px; border-radius: 14px; background: #fff; box-shadow: 0 1px 4px #0002 }
.portal .logo { width: 60px; margin-bottom: 8px; padding: 12px; border-radius: 16px; background: var(--brand); color: #fff }
.portal strong { font-size: 21px }
.portal span { color: #62676e }

.hero { padding: 28px 32px; border-radius: 14px; background: color-mix(in srgb, var(--brand) 12%, #fff) }
.hero a { display: inline-block; margin-right: 10px; padding: 6px 16px; border-radius: 20px; background: #fff }
.picture { display: block; width: 100%; border-radius: 8px; background: color-mix(in srgb, var(--tint) 13%, #fff) }
.map { position: sticky; top: 20px; display: block; width: 100%; border-radius: 12px }
.split { display: grid; grid-template-columns: 2fr 3fr; gap: 36px; align-items: start }

.entries { display: grid; grid-template-columns: repeat(auto-fill, minmax(195px, 1fr)); gap: 14px }
.entries li, .lines li, article { position: relative; padding: 10px; border-radius: 12px; background: #fff; box-shadow: 0 1px 3px #0002 }
.entries .picture { height: 150px; margin-bottom: 8px }
.entries a, .lines a { font-weight: 600 }
.entries a::after { content: ""; position: absolute; inset: 0 }
:is(.encyclopedia, .maps, .forum) .entries, .lines { display: grid; grid-template-columns: 1fr; gap: 8px }
:is(.encyclopedia, .maps, .forum) .entries li, .lines li { display: flex; gap: 16px; align-items: center }
:is(.encyclopedia, .maps, .forum) .entries .picture, .lines .picture { width: 64px; height: 60px; margin: 0 }
.lines a { flex: 1 }

article { padding: 28px }
.facts { margin: 16px 0 }
.facts li { padding: 7px 0; border-top: 1px solid #e5e6e3 }
blockquote { margin: 14px 0; padding: 12px 16px; border-left: 3px solid var(--brand); background: #f7f7f5 }
:is(.encyclopedia, .forum) article { grid-template-columns: 1fr 260px }
.encyclopedia :is(h1, h2, article p) { font-family: Georgia, "Liberation Serif", serif }
.encyclopedia article p { padding-top: 14px; border-top: 1px solid #e5e6e3; font-size: 20px }
.video article { grid-template-columns: 3fr 2fr }
.video .picture { background: radial-gradient(color-mix(in srgb, var(--tint) 45%, #777), #16161a) }
.player { position: relative }
.player .picture { height: 340px; padding-bottom: 36px }
.player::after { content: ""; position: absolute; inset: auto 20px 20px 48px; height: 5px; background: linear-gradient(90deg, var(--brand) 18%, #fff6 0) }
.player::before { content: ""; position: absolute; bottom: 13px; left: 20px; border: 9px solid #0000; border-left: 15px solid #fff }
</style>`);
