import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Action } from '../browser/actions.ts';
import { holding, keysNamed, press, typing } from './keys.ts';
import { pointOn, type Screen } from './screen.ts';
import { direction, NAVIGATE, navigation, scrolling, type CallOutcome, type ComputerTool } from './tool.ts';

const PIXELS_PER_WHEEL_CLICK = 100;
const MOST_REPEATS = 100;
/** The words that Anthropic's own tool runner uses. */
const SKIPPED = 'Not executed: an earlier computer action in this turn failed.';

const CLICKS = {
  left_click: {},
  right_click: { button: 'right' },
  middle_click: { button: 'middle' },
  double_click: { count: 2 },
  triple_click: { count: 3 },
} as const;

const coordinate = z.tuple([z.number(), z.number()]).transform(([x, y]) => ({ x, y }));
const modifiers = z.string().nullish();
const named = <const Name extends string>(...names: Name[]): { name: z.ZodLiteral<Name> } => ({
  name: z.literal(names),
});

const memberSchema = z.discriminatedUnion('name', [
  z.object({
    ...named(...(Object.keys(CLICKS) as (keyof typeof CLICKS)[])),
    coordinate: coordinate.nullish(),
    text: modifiers,
  }),
  z.object({ ...named('left_click_drag'), start_coordinate: coordinate, coordinate, text: modifiers }),
  z.object({ ...named('mouse_move'), coordinate }),
  z.object(named('left_mouse_down', 'left_mouse_up', 'screenshot')),
  z.object({
    ...named('scroll'),
    scroll_direction: direction,
    scroll_amount: z.number(),
    coordinate: coordinate.nullish(),
    text: modifiers,
  }),
  z.object({ ...named('type'), text: z.string() }),
  z.object({ ...named('key'), text: z.string(), repeat: z.int().min(1).max(MOST_REPEATS).nullish() }),
  z.object({ ...named('hold_key'), text: z.string(), duration: z.number() }),
  z.object({ ...named('wait'), duration: z.number() }),
]);

function actionsOf(member: z.infer<typeof memberSchema>, screen: Screen): Action[] {
  const target = 'coordinate' in member && member.coordinate ? pointOn(screen, member.coordinate) : undefined;
  switch (member.name) {
    case 'left_click_drag': {
      const path = [member.start_coordinate, member.coordinate].map((point) => pointOn(screen, point));
      return holding(member.text, { type: 'drag', path });
    }
    case 'mouse_move':
      return [{ type: 'hover', target: pointOn(screen, member.coordinate) }];
    case 'left_mouse_down':
      return [{ type: 'mouseDown' }];
    case 'left_mouse_up':
      return [{ type: 'mouseUp' }];
    case 'screenshot':
      return [];
    case 'scroll': {
      const distance = scrolling(member.scroll_direction, member.scroll_amount * PIXELS_PER_WHEEL_CLICK);
      return holding(member.text, { type: 'scroll', target, ...distance });
    }
    case 'type':
      return [typing(member.text)];
    case 'key':
      return Array.from({ length: member.repeat ?? 1 }, () => press(member.text));
    case 'hold_key':
      return holding(member.text, { type: 'wait', seconds: member.duration });
    case 'wait':
      return [{ type: 'wait', seconds: member.duration }];
    default:
      return [{ type: 'click', target, ...CLICKS[member.name], modifiers: keysNamed(member.text) }];
  }
}

function resultOf(
  use: Anthropic.ToolUseBlock,
  { status, message, screen, images }: CallOutcome,
): Anthropic.ToolResultBlockParam {
  const result = { type: 'tool_result', tool_use_id: use.id, toolset_name: use.toolset_name ?? undefined } as const;
  if (status !== 'done') return { ...result, is_error: true, content: status === 'skipped' ? SKIPPED : message };
  if (use.name === 'screenshot')
    return { ...result, content: [imageBlock({ data: screen.jpeg, mimeType: 'image/jpeg' })] };
  if (images.length === 0) return { ...result, content: message };
  return { ...result, content: [{ type: 'text', text: message }, ...images.map(imageBlock)] };
}

function imageBlock({ data, mimeType }: { data: Buffer; mimeType: string }): Anthropic.ImageBlockParam {
  const media_type = mimeType as Anthropic.Base64ImageSource['media_type'];
  return { type: 'image', source: { type: 'base64', media_type, data: data.toString('base64') } };
}

export const provider = 'anthropic';

export const definitions: ComputerTool['definitions'] = (functions): Anthropic.ToolUnion[] => [
  // Screenshots already hold every pixel, so zooming would show nothing new.
  { type: 'computer_toolset_20260801', configs: { zoom: { enabled: false }, cursor_position: { enabled: false } } },
  ...[NAVIGATE, ...functions].map(({ name, description, schema }) => ({ name, description, input_schema: schema })),
];

export const callsIn: ComputerTool['callsIn'] = (native) =>
  (native as Anthropic.ContentBlock[])
    .filter((block) => block.type === 'tool_use')
    .map((use) => ({
      name: use.toolset_name ? `${use.toolset_name}.${use.name}` : use.name,
      input: use.input,
      actions: (screen) =>
        use.name === NAVIGATE.name
          ? navigation(use.input)
          : actionsOf(memberSchema.parse({ ...(use.input as object), name: use.name }), screen),
      result: (outcome) => ({
        item: resultOf(use, outcome),
        showsScreen: use.name === 'screenshot' && outcome.status === 'done',
      }),
    }));
