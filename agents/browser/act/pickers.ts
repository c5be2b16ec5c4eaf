import type { ElementHandle } from '@playwright/test';
import type { FieldFacts } from '../page/element.ts';
import { quote } from '../record/words.ts';
import { inPage } from '../session/pageScript.ts';

const FORMS: Record<string, string> = {
  date: 'a date as YYYY-MM-DD',
  'datetime-local': 'a date and time as YYYY-MM-DD HH:MM',
  time: 'a time as HH:MM',
  month: 'a month as YYYY-MM',
  week: 'a week as YYYY-Www, such as 2027-W09',
  color: 'a colour as #rrggbb',
};
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const TIME = /(\d{1,2})(?::(\d\d)(:\d\d)?\s*(?:([ap])\.?m\.?)?|\s*([ap])\.?m\.?)$/i;

const padded = (number: number): string => String(number).padStart(2, '0');

function timeIn(text: string): string | undefined {
  const [, hours, minutes = '00', seconds = '', ...halves] = TIME.exec(text) ?? [];
  const half = halves.find(Boolean)?.toLowerCase();
  if (!hours || (half && Number(hours) > 12)) return undefined;
  return `${padded(half ? (Number(hours) % 12) + (half === 'p' ? 12 : 0) : Number(hours))}:${minutes}${seconds}`;
}

/** Gives the year, the month and the day if there is one. 03/04/2027 is read only where the month is sure to come first. */
function dateIn(text: string, language: string): string | undefined {
  const numbers: string[] = text.match(/\d+/g) ?? [];
  const year = numbers.find(({ length }) => length === 4);
  const rest = numbers.filter((number) => number !== year).map(Number);
  const named = MONTHS.findIndex((month) => new RegExp(`\\b${month}`, 'i').test(text)) + 1;
  if (named) rest.unshift(named);
  else if (rest.length === 2 && numbers[0] !== year) {
    const [first = 0, second = 0] = rest;
    if (first > 12) rest.reverse();
    else if (second <= 12 && first !== second && (language !== 'en-US' || text.includes('.'))) return undefined;
  }
  return year && [year, ...rest.map(padded)].join('-');
}

/** The value of a native date or time field for text as people write it. Other text is left as it is. */
export function pickerValue(written: string, { type, language }: Pick<FieldFacts, 'type' | 'language'>): string {
  const text = written.trim();
  if (type === 'date' || type === 'month') return dateIn(text, language) ?? text;
  if (type === 'time') return timeIn(text) ?? text;
  if (type !== 'datetime-local') return text;
  const [date, time] = [dateIn(text.replace(TIME, ''), language), timeIn(text)];
  return date && time ? `${date}T${time}` : text;
}

/** The value to give a date, time, colour or range field. Throws the form to use, and leaves the field as it is. */
export async function requirePickerValue(
  element: ElementHandle<Element>,
  field: FieldFacts,
  text: string,
): Promise<string> {
  const { value, complaint } = await inPage(element, 'acceptedValue', pickerValue(text, field));
  if (value !== undefined && !complaint) return value;
  const form =
    FORMS[field.type] ?? `a number from ${field.min || 0} to ${field.max || 100}, in steps of ${field.step || 1}`;
  throw new Error(`The field does not take ${quote(text)}, and was left as it is. ${complaint || `Give ${form}.`}`);
}
