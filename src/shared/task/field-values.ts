// Holds the values that a model or a person gives to their fields' kinds, and writes each in one way.
import type { ToolDefinition } from '../log/messages.ts'
import { clip } from '../text/format.ts'
import type { FieldKind, Fields, Values } from './fields.ts'
import { asRecord, mapValues } from './schema-parts.ts'

const MAX_TEXT_LENGTH = 500
/** A spreadsheet keeps no more. */
const MAX_DIGITS = 15

export type Reading = { value: string } | { problem: string }

const CURRENCY = /^(?:[A-Z]{0,2}\p{Sc}|[A-Z]{2,3}(?=[\s\d-]))\s?|\s?(?:\p{Sc}|[A-Z]{3})$/u
/** Whole digits, bare or in groups, then the other mark and the decimals. */
const AMOUNT = /^(\d*|[1-9]\d{0,2}([ ,.'’])(?:\d{2,3}\2)*\d{3})(?:(?!\2\d)[.,](\d+))?$/
const PLAIN_AMOUNT = /^(\d*)()(?:[.,](\d+))?$/

function readAmount(given: string, kind: 'money' | 'number'): Reading {
  const bare = (text: string): string => (kind === 'money' ? text.replace(CURRENCY, '') : text)
  const signed = bare(given.replaceAll('−', '-'))
  const negative = /^-\s?(.*)$|^(.*)-$|^\((.*)\)$/.exec(signed)?.slice(1).join('')
  const digits = negative === undefined ? signed.replace(/^\+/, '') : bare(negative)
  if ((kind === 'money' ? /^[1-9]\d{0,2}[.,]\d{3}$/ : /^[1-9]\d{0,2},\d{3}$/).test(digits))
    return { problem: 'could be thousands or decimals; write it as 1234.50, with no thousands mark' }
  const [, grouped = '', , decimals = ''] = PLAIN_AMOUNT.exec(digits) ?? AMOUNT.exec(digits) ?? []
  if (grouped + decimals === '') return { problem: 'is not a number such as 1234.50' }
  const whole = grouped.replace(/\D/g, '').replace(/^0+/, '') || '0'
  const needed = decimals.replace(/0+$/, '')
  if (kind === 'money' && needed.length > 2) return { problem: 'has more than two decimals' }
  const fraction = kind === 'money' ? needed.padEnd(2, '0') : needed
  if ((whole + fraction).length > MAX_DIGITS) return { problem: `has more than ${MAX_DIGITS} digits` }
  const sign = negative !== undefined && /[1-9]/.test(whole + fraction) ? '-' : ''
  return { value: `${sign}${whole}${fraction && '.'}${fraction}` }
}

function readDate(given: string): Reading {
  if (!/^[1-9]\d{3}-\d\d-\d\d$/.test(given)) return { problem: 'is not a date written as 2026-03-04' }
  return new Date(given).toJSON()?.startsWith(given)
    ? { value: given }
    : { problem: 'is not in the calendar' }
}

/** On one line, and without the marks that hide or reorder text. */
const tidied = (text: string): string =>
  text
    .toWellFormed()
    .normalize()
    .replace(/[\p{Bidi_Control}\p{Noncharacter_Code_Point}\u200b\ufeff]/gu, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()

/** A problem completes a sentence that begins with the field's name. */
export function readValue(kind: FieldKind, given: unknown): Reading {
  if (given === undefined || given === null) return { problem: 'is missing' }
  if (typeof given !== 'string' && typeof given !== 'number') return { problem: 'must be text or a number' }
  // A sum in binary fractions, such as 0.1 + 0.2, is off in its last places.
  const isInexact = typeof given === 'number' && !Number.isInteger(given)
  const text = tidied(String(isInexact ? Number(given.toPrecision(MAX_DIGITS)) : given))
  if (text === '') return { problem: 'is empty' }
  if (text.length > MAX_TEXT_LENGTH) return { problem: `is over ${MAX_TEXT_LENGTH} characters` }
  if (kind === 'text') return { value: text }
  const reading = kind === 'date' ? readDate(text) : readAmount(text, kind)
  return 'value' in reading ? reading : { problem: `is "${clip(text, 40)}", which ${reading.problem}` }
}

/** Every field's value as it is written, or else a sentence for each that is missing, malformed or no field. */
export function readValues(fields: Fields, given: unknown): { values: Values } | { problems: string[] } {
  const byField = new Map(Object.entries(asRecord(given)))
  const values: Values = {}
  const problems: string[] = []
  for (const [field, kind] of Object.entries(fields)) {
    const reading = readValue(kind, byField.get(field))
    if ('value' in reading) values[field] = reading.value
    else problems.push(`${field} ${reading.problem}.`)
  }
  const stray = [...byField.keys()].find((name) => !Object.hasOwn(fields, name))
  if (stray !== undefined)
    problems.push(`${clip(stray, 80)} is no field; the fields are ${Object.keys(fields).join(', ')}.`)
  return problems.length > 0 ? { problems } : { values }
}

export const RECORD_ITEM = {
  name: 'record_item',
  description: "Records one item's values, as they stand in it. Recording it again replaces them.",
}

const ASKED_AS: Record<FieldKind, Record<string, string>> = {
  text: { type: 'string' },
  date: { type: 'string', description: 'YYYY-MM-DD' },
  money: { type: 'number' },
  number: { type: 'number' },
}

/** The tool as a model is offered it, for these fields. */
export function recordItemDefinition(fields: Fields, required = Object.keys(fields)): ToolDefinition {
  const properties = mapValues(fields, (kind) => ASKED_AS[kind])
  return {
    ...RECORD_ITEM,
    inputSchema: {
      type: 'object',
      properties: {
        item: { type: 'string', description: "The file's path" },
        values: { type: 'object', properties, required },
      },
      required: ['item', 'values'],
    },
  }
}
