import type { ResponseComputerToolCall, ResponseFunctionToolCall } from 'openai/resources/responses/responses';
import type { ResponseInputItem, ResponseOutputItem, Tool } from 'openai/resources/responses/responses';
import { z } from 'zod';
import type { Action } from '../browser/actions.ts';
import { holding, keysNamed, press, typing } from './keys.ts';
import { pointOn, type Screen } from './screen.ts';
import { NAVIGATE, navigation, type ComputerTool, type ProviderCall } from './tool.ts';
import { jsonIn } from '../../models/ask.ts';
import { dataUrl } from '../../models/sdk/content.ts';

const WAIT_SECONDS = 2;

const point = z.object({ x: z.number(), y: z.number() });
const keys = z.array(z.string()).nullish();
const actionSchema = z.discriminatedUnion('type', [
  point.extend({
    type: z.literal('click'),
    button: z.enum(['left', 'right', 'wheel', 'back', 'forward']).default('left'),
    keys,
  }),
  point.extend({ type: z.literal(['double_click', 'move']), keys }),
  point.extend({ type: z.literal('scroll'), scroll_x: z.number(), scroll_y: z.number(), keys }),
  z.object({ type: z.literal('drag'), path: z.array(point), keys }),
  z.object({ type: z.literal('keypress'), keys: z.array(z.string()) }),
  z.object({ type: z.literal('type'), text: z.string() }),
  z.object({ type: z.literal(['wait', 'screenshot']) }),
]);

function actionsOf(action: z.infer<typeof actionSchema>, screen: Screen): Action[] {
  switch (action.type) {
    case 'click': {
      if (action.button === 'back' || action.button === 'forward') return [{ type: action.button }];
      const button = action.button === 'wheel' ? 'middle' : action.button;
      return [{ type: 'click', target: pointOn(screen, action), button, modifiers: keysNamed(action.keys) }];
    }
    case 'double_click':
      return [{ type: 'click', target: pointOn(screen, action), count: 2, modifiers: keysNamed(action.keys) }];
    case 'move':
      return holding(action.keys, { type: 'hover', target: pointOn(screen, action) });
    case 'scroll': {
      const scale = screen.viewport.width / screen.size.width;
      const [dx, dy] = [Math.round(action.scroll_x * scale), Math.round(action.scroll_y * scale)];
      return holding(action.keys, { type: 'scroll', target: pointOn(screen, action), dx, dy });
    }
    case 'drag':
      return holding(action.keys, { type: 'drag', path: action.path.map((stop) => pointOn(screen, stop)) });
    case 'keypress':
      return [press(action.keys)];
    case 'type':
      return [typing(action.text)];
    case 'wait':
      return [{ type: 'wait', seconds: WAIT_SECONDS }];
    case 'screenshot':
      return [];
  }
}

const urlOf = ({ jpeg }: Screen): string => dataUrl({ mimeType: 'image/jpeg', data: jpeg });

function computerCall({ call_id, action, actions, pending_safety_checks }: ResponseComputerToolCall): ProviderCall {
  // The list can be absent, despite its type.
  const checks = (pending_safety_checks ?? []).map(({ message, code }) => message ?? code ?? 'A safety check.');
  return {
    name: 'computer',
    input: actions ?? [action],
    actions: (screen) =>
      z
        .array(actionSchema)
        .min(1)
        .parse(actions ?? [action])
        .flatMap((each) => actionsOf(each, screen)),
    confirmation: checks.length > 0 ? checks.join(' ') : undefined,
    // This result has no room for words. The report that follows it tells of any failure.
    result({ screen }) {
      const output = { type: 'computer_screenshot', image_url: urlOf(screen) } as const;
      return { item: { type: 'computer_call_output', call_id, output } satisfies ResponseInputItem, showsScreen: true };
    },
  };
}

function functionCall({ call_id, name, arguments: json }: ResponseFunctionToolCall): ProviderCall {
  return {
    name,
    input: jsonIn(json),
    actions: () => navigation(jsonIn(json)),
    result({ message, screen, isLast, images }) {
      const urls = [...images.map(dataUrl), ...(isLast ? [urlOf(screen)] : [])];
      const pictures = urls.map((image_url) => ({ type: 'input_image', image_url }) as const);
      const output = urls.length > 0 ? [{ type: 'input_text', text: message } as const, ...pictures] : message;
      return {
        item: { type: 'function_call_output', call_id, output } satisfies ResponseInputItem,
        showsScreen: isLast,
      };
    },
  };
}

export const provider = 'openai';
/** Beside this tool OpenAI allows one image in messages, so later screenshots all travel inside results. */
export const refusesFrames = true;

export const definitions: ComputerTool['definitions'] = (functions): Tool[] => [
  { type: 'computer' },
  ...[NAVIGATE, ...functions].map(({ name, description, schema }): Tool => ({
    type: 'function',
    name,
    description,
    parameters: schema,
    strict: true,
  })),
];

export const callsIn: ComputerTool['callsIn'] = (native) =>
  (native as ResponseOutputItem[]).flatMap((item) => {
    if (item.type === 'computer_call') return computerCall(item);
    return item.type === 'function_call' ? functionCall(item) : [];
  });
