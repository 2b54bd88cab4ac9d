import type { PersonalKind } from '../../shared/task/task.ts'
import type { Shape } from './spans.ts'

const digitsOf = (text: string) => text.replace(/\D/g, '')

function passesLuhn(number: string): boolean {
  const digits = Array.from(digitsOf(number), Number).toReversed()
  const weighted = digits.map((digit, place) =>
    place % 2 ? ((digit * 2) % 10) + Math.floor(digit / 5) : digit,
  )
  return weighted.reduce((sum, digit) => sum + digit, 0) % 10 === 0
}

/** It looks ahead, so that a number that fails the check does not use up the start of a real one. */
const card = (digits: string): Shape => ({
  kind: 'card',
  pattern: new RegExp(String.raw`(?=[2-6])(?<!\d|\b0\.)(?=(${digits})(?!\d))`, 'dg'),
  accepts: passesLuhn,
})

const NOT_IN_A_CODE = String.raw`(?:(?<![\w#$€£+/-]|\d[.:])|(?<=\\[nrt]))`
const NOT_A_REFERENCE = String.raw`(?<!\b(?:invoice|inv|order|ref|docket|sku|account|iban)\b[ .:#]{0,3}(?:(?:no|nr|number)[ .:#]{1,3})?)`
const NOT_A_QUANTITY = String.raw`(?![\w%]|[.:/-]\d| ?(?:[€$£]|(?:kg|g|t|lbs?|eur|usd|gbp)\b))`
const DATE_OR_AMOUNT =
  /^\+?(?:\d{4}[-.]\d\d[-.]\d\d(?: |$)|\d\d[-. ]\d\d[-. ](?:19|20)\d\d(?: |$)|[\d ]+\.\d+$)/

const phone = (number: string, fewestDigits: number, mostDigits = 15): Shape => ({
  kind: 'phone',
  pattern: new RegExp(`(?=[\\d(+])${NOT_IN_A_CODE}${NOT_A_REFERENCE}${number}${NOT_A_QUANTITY}`, 'gi'),
  accepts(found) {
    const { length } = digitsOf(found)
    return length >= fewestDigits && length <= mostDigits && !DATE_OR_AMOUNT.test(found)
  },
})

const GAP = String.raw`[ \u00a0-]`

export const PERSONAL_SHAPES: Record<PersonalKind, readonly Shape[]> = {
  email: [
    {
      kind: 'email',
      pattern:
        /(?:(?<![\p{L}\d_%+\\])|(?<=\\[nrt]))[\p{L}\d_][\p{L}\d_.%+'-]{0,63}(?:@|%40)(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu,
      accepts: (found) => !/^git@|@\dx\.\w+$/.test(found),
    },
  ],
  card: [
    card(String.raw`\d{14,19}`),
    card(String.raw`\d{4}(?:${GAP}\d{4}){3}`),
    card(String.raw`\d{4}(?:${GAP}\d{4}){3}${GAP}\d{3}`),
    card(String.raw`\d{4}${GAP}\d{6}${GAP}\d{4,5}`),
  ],
  phone: [
    phone(
      String.raw`\+[1-9](?:[ \u00a0.-]?\(\d{1,4}\))?(?:(?:[ \u00a0.-]|[ -]?\(\d{1,4}\)[ -]?)?\d){6,14}`,
      9,
    ),
    phone(String.raw`(?:1[ .-])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}`, 10),
    phone(String.raw`(?<!\d )(?:0[1-9]\d{0,3}|\(0[1-9]\d{0,3}\))(?: \d{2,8}){1,4}`, 10, 12),
    {
      kind: 'phone',
      pattern:
        /\b(?:(?:tele)?phone|tel|mobile|cell|fax)(?:[ _]?(?:number|no))?[\\"'.:= \t]{1,8}(\+?\(?\d(?:[ ().-]{0,2}\d){6,14})(?!\d)/dgi,
      accepts: (found) => !DATE_OR_AMOUNT.test(found),
    },
  ],
}
