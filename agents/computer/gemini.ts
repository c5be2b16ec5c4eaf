import type { Environment, FunctionCall, Part, SafetyPolicy, Tool } from '@google/genai';
import { z } from 'zod';
import type { Action, Point } from '../browser/actions.ts';
import { keyNamed, press, typing } from './keys.ts';
import { pointOn, type Screen, THOUSANDTHS } from './screen.ts';
import { direction, navigation, scrolling, type ComputerTool, type ProviderCall } from './tool.ts';

type Arguments = Record<string, unknown>;
type Translate = (args: Arguments, screen: Screen) => Action[];

const point = z.object({ x: z.number(), y: z.number() });
const at = (args: Arguments, screen: Screen): Point => pointOn(screen, point.parse(args), THOUSANDTHS);
const maybeAt = (args: Arguments, screen: Screen): Point | undefined => ('x' in args ? at(args, screen) : undefined);
const key = (args: Arguments): string => z.object({ key: z.string() }).parse(args).key;

const click =
  (options: Omit<Extract<Action, { type: 'click' }>, 'type'> = {}): Translate =>
  (args, screen) => [{ type: 'click', target: at(args, screen), ...options }];

const hover: Translate = (args, screen) => [{ type: 'hover', target: at(args, screen) }];

const chord: Translate = (args) => [press(z.object({ keys: z.string().or(z.array(z.string())) }).parse(args).keys)];

const scrollSchema = z.object({
  direction,
  magnitude: z.number().optional(),
  magnitude_in_pixels: z.number().optional(),
});

/** `magnitude` is on the grid. Newer models may give pixels of the screenshot in its place. */
const scroll =
  (byDefault: { magnitude?: number; magnitude_in_pixels?: number }): Translate =>
  (args, screen) => {
    const { direction: way, ...given } = scrollSchema.parse(args);
    const { magnitude, magnitude_in_pixels: pixels = 0 } = Object.keys(given).length > 0 ? given : byDefault;
    const side = way === 'up' || way === 'down' ? 'height' : 'width';
    const screens = magnitude === undefined ? pixels / screen.size[side] : magnitude / THOUSANDTHS[side];
    return [
      { type: 'scroll', target: maybeAt(args, screen), ...scrolling(way, Math.round(screens * screen.viewport[side])) },
    ];
  };

/** The two ways to type differ in what they do by default. */
const type =
  (replacesAndSubmits: boolean): Translate =>
  (args, screen) => {
    const flag = z.boolean().default(replacesAndSubmits);
    const given = z.object({ text: z.string(), press_enter: flag, clear_before_typing: flag }).parse(args);
    const action = typing(given.text);
    const submit = action.submit || given.press_enter;
    return [{ ...action, target: maybeAt(args, screen), clear: given.clear_before_typing, submit }];
  };

const drag: Translate = (args, screen) => {
  const start = { x: args.x ?? args.start_x, y: args.y ?? args.start_y };
  const end = { x: args.destination_x ?? args.end_x, y: args.destination_y ?? args.end_y };
  return [{ type: 'drag', path: [at(start, screen), at(end, screen)] }];
};

const FUNCTIONS = new Map<string, Translate>(
  Object.entries<Translate>({
    navigate: navigation,
    go_back: () => [{ type: 'back' }],
    go_forward: () => [{ type: 'forward' }],
    drag_and_drop: drag,

    // From Gemini 3.5 on.
    click: click(),
    double_click: click({ count: 2 }),
    triple_click: click({ count: 3 }),
    middle_click: click({ button: 'middle' }),
    right_click: click({ button: 'right' }),
    mouse_down: (args, screen) => [{ type: 'mouseDown', target: maybeAt(args, screen) }],
    mouse_up: (args, screen) => [{ type: 'mouseUp', target: maybeAt(args, screen) }],
    move: hover,
    type: type(false),
    scroll: scroll({ magnitude_in_pixels: 300 }),
    wait: (args) => [{ type: 'wait', ...z.object({ seconds: z.number().default(1) }).parse(args) }],
    press_key: (args) => [press(key(args))],
    key_down: (args) => [{ type: 'keyDown', key: keyNamed(key(args)) }],
    key_up: (args) => [{ type: 'keyUp', key: keyNamed(key(args)) }],
    hotkey: chord,
    take_screenshot: () => [],

    // Earlier models. Their `search` is left out: which search engine to open is the model's choice, not ours.
    open_web_browser: () => [],
    click_at: click(),
    hover_at: hover,
    type_text_at: type(true),
    scroll_document: scroll({ magnitude: 800 }),
    scroll_at: scroll({ magnitude: 800 }),
    wait_5_seconds: () => [{ type: 'wait', seconds: 5 }],
    key_combination: chord,
  }),
);

function confirmationIn({ safety_decision: given }: Arguments): string | undefined {
  if (!given) return undefined;
  const safety = z.object({ decision: z.string(), explanation: z.string() }).partial().safeParse(given).data;
  return /^(regular|allow(ed)?)$/.test(safety?.decision ?? '')
    ? undefined
    : (safety?.explanation ?? 'A safety decision.');
}

function callOf({ id, name = '', args = {} }: FunctionCall): ProviderCall {
  return {
    name,
    input: args,
    actions(screen) {
      const translate = FUNCTIONS.get(name);
      if (!translate) throw new Error(`There is no action "${name}" here. To open any site, use navigate.`);
      return translate(args, screen);
    },
    intent: typeof args.intent === 'string' ? args.intent : undefined,
    confirmation: confirmationIn(args),
    result({ status, message, url, screen, report, isLast, images }) {
      const output = status === 'done' && !FUNCTIONS.has(name) ? message : undefined;
      const error = status === 'done' ? undefined : message;
      const response = { url, output, error, report: isLast ? report : undefined };
      const pictures = [...images, ...(isLast ? [{ mimeType: 'image/jpeg', data: screen.jpeg }] : [])];
      const inline = pictures.map(({ mimeType, data }) => ({
        inlineData: { mimeType, data: data.toString('base64') },
      }));
      const parts = inline.length > 0 ? inline : undefined;
      return {
        item: { functionResponse: { id, name, response, parts } } satisfies Part,
        showsScreen: isLast,
        tellsReport: isLast,
      };
    },
  };
}

export const provider = 'gemini';

export const definitions: ComputerTool['definitions'] = (functions, { allowCookieConsent }): Tool[] => {
  const lifted = allowCookieConsent && { disabledSafetyPolicies: ['USER_CONSENT_MANAGEMENT' as SafetyPolicy] };
  const functionDeclarations = functions.map(({ schema, ...named }) => ({ ...named, parametersJsonSchema: schema }));
  return [
    // The enums' values are spelled out so that the SDK is not loaded before the first call.
    { computerUse: { environment: 'ENVIRONMENT_BROWSER' as Environment, ...lifted } },
    ...(functions.length > 0 ? [{ functionDeclarations }] : []),
  ];
};

export const callsIn: ComputerTool['callsIn'] = (native) =>
  (native as Part[]).flatMap(({ functionCall }) => (functionCall ? callOf(functionCall) : []));
