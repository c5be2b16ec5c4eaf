import type { Call, Media, Piece, SentMessage } from '../../../data/run/transcript/format.ts';
import { html, type Content, type Markup } from '../../../util/markup.ts';
import { oneLine } from '../../../util/names.ts';
import { tryOrUndefined } from '../../../util/tryOrUndefined.ts';
import { decimal, dollars, dotted, integer, plural } from '../../format.ts';

/** A stretch of HTML. A message that many calls repeat is one block, which their file holds once. */
export type HtmlBlock = string;

/** The address of a picture or video, if the folder has it. */
type Locate = (media: Media) => string | undefined;

const REPLY_IN_TITLE = 50;
const ROLES = { system: 'System', user: 'User', assistant: 'Model' };

export const tokensAndTime = (calls: Call[]): string => {
  const sum = (figure: (call: Call) => number | undefined): number =>
    calls.reduce((total, call) => total + (figure(call) ?? 0), 0);
  const input = sum(({ outcome }) => outcome?.usage?.inputTokens);
  const cached = sum(({ outcome }) => outcome?.usage?.cachedInputTokens);
  const output = sum(({ outcome }) => outcome?.usage?.outputTokens);
  const tokens = `${integer(input)} tokens in${cached ? ` (${integer(cached)} cached)` : ''}, ${integer(output)} out`;
  const time = `${decimal(sum(({ durationMs }) => durationMs) / 1000, 1)} s`;
  return input + output > 0 ? `${tokens} · ${time}` : time;
};

export const verbatim = (text: string): Markup => html`<pre tabindex="0">${text}</pre>`;

/** A fold whose contents stay blocks of their own. */
function folded(summary: Content, contents: HtmlBlock[], isOpen = false): HtmlBlock[] {
  return [`<details${isOpen ? ' open' : ''}>${String(html`<summary>${summary}</summary>`)}`, ...contents, '</details>'];
}

function mediaView(media: Media, locate: Locate): Markup {
  const address = locate(media);
  if (media.type === 'video') {
    if (address) return html`<a href="${address}" target="_blank">The evidence clip</a>`;
    return html`<small>A video (${media.hash}), which is not in this folder.</small>`;
  }
  const size = media.width && media.height ? `${media.width} × ${media.height}` : 'unknown size';
  if (!address) return html`<small>A picture (${size}), which is not in this folder.</small>`;
  const caption = media.reduced ? `A small copy. It was sent at ${size}.` : `As it was sent, at ${size}.`;
  return html`<figure>
    <a href="${address}" target="_blank"
      ><img src="${address}" alt="A picture that the model was sent" loading="lazy"
    /></a>
    <small>${caption}</small>
  </figure>`;
}

const indented = (json: string): string => tryOrUndefined(() => JSON.stringify(JSON.parse(json), null, 2)) ?? json;

/** Shows calls as blocks. */
export class CallViews {
  readonly #locate: Locate;
  readonly #messages = new Map<SentMessage, HtmlBlock>();

  constructor(locate: Locate) {
    this.#locate = locate;
  }

  /** `earlier` is the call before the first of these. What a call repeats of the one before it starts folded. */
  of(calls: Call[], earlier?: Call): HtmlBlock[] {
    return calls.flatMap((call, at) => {
      const blocks = [...this.#cameBack(call), ...this.#sent(call, calls[at - 1] ?? earlier)];
      const ending = call.outcome?.unreadable ?? (call.outcome?.stop === 'complete' ? '' : call.outcome?.stop);
      const problem = call.error === undefined ? ending || (call.problem && 'not used') : 'failed';
      const about = dotted([call.model, problem]);
      if (calls.length === 1) return [String(html`<small>${about}</small>`), ...blocks];
      // The start of the reply tells a judge's stages, and a captioner's windows, apart.
      const [words] = call.reply;
      const start = oneLine(words && 'text' in words ? words.text : '', REPLY_IN_TITLE);
      return folded(
        html`Call ${at + 1}${start && `: ${start}`}<small>${about} · ${tokensAndTime([call])}</small>`,
        blocks,
      );
    });
  }

  #sent({ messages, schema, tools, options }: Call, earlier: Call | undefined): HtmlBlock[] {
    const firstNew = messages.findIndex((message, at) => message !== earlier?.messages[at]);
    const repeated = firstNew < 0 ? messages.length : firstNew;
    const blocks = messages.map((message) => this.#message(message));
    const settings = Object.entries(options).map(([name, value]) => `${name}: ${value}`);
    const aside = (title: string, pieces: Piece[]): HtmlBlock[] =>
      pieces.length > 0 ? folded(title, [this.#pieces(pieces)]) : [];
    const asBefore = `${plural(repeated, 'message')} as in the call before`;
    return [
      String(html`<h4>Sent${settings.length > 0 && html`<small>${settings.join(' · ')}</small>`}</h4>`),
      ...(repeated > 0 ? folded(asBefore, blocks.slice(0, repeated)) : []),
      ...blocks.slice(repeated),
      ...aside('The tools that it was offered', tools),
      ...aside('The JSON schema that was asked for', schema),
    ];
  }

  #cameBack({ reply: [words, ...items], outcome, error, problem: flaw, failedTries = [] }: Call): HtmlBlock[] {
    const hasWords = words && 'text' in words && words.text !== '';
    const facts = [outcome?.reportedModel, outcome?.usd !== undefined && dollars(outcome.usd)].filter(Boolean);
    const problems = [
      ...failedTries.map((problem, at) => `Try ${at + 1}: ${problem}`),
      ...(error ? [error] : []),
      ...(flaw ? [`This reply could not be used. ${flaw}`] : []),
    ];
    return [
      String(html`<h4>Came back${facts.length > 0 && html`<small>${facts.join(' · ')}</small>`}</h4>`),
      ...problems.map((problem) => String(html`<p class="problem prose">${problem}</p>`)),
      String(html`${hasWords ? verbatim(words.text) : outcome && html`<small>The reply had no text.</small>`}`),
      ...(items.length > 0 ? folded("In the provider's own format", [this.#pieces(items)], !hasWords) : []),
    ];
  }

  #message(message: SentMessage): HtmlBlock {
    const block =
      this.#messages.get(message) ??
      `<div class="message"><small>${ROLES[message.role]}</small>${this.#pieces(message.pieces)}</div>`;
    this.#messages.set(message, block);
    return block;
  }

  #pieces(pieces: Piece[]): HtmlBlock {
    const view = (piece: Piece): Markup =>
      'text' in piece
        ? verbatim(piece.type === 'json' ? indented(piece.text) : piece.text)
        : mediaView(piece, this.#locate);
    return pieces.map(view).join('');
  }
}
