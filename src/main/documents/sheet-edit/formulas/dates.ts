// Dates as Excel counts them. Formula.js works in the machine's time zone and knows no 1904, so these use UTC.
import { DAY } from '../../../../shared/text/units.ts'
import { epochOf } from '../../workbook/values.ts'
import { type Arguments, define, type SheetFunction } from './signature.ts'
import { fail, NUM, unsure, VALUE } from './values.ts'

const DAY_SECONDS = 86_400
/** Excel has a 29 February 1900, so it counts the days before March from a day later. */
const FIRST_TRUE_DAY = Date.UTC(1900, 2, 1)
const END_OF_TIME = Date.UTC(10_000, 0, 1)

const outOfRange = (): never => unsure('a date is empty or out of range')

function secondsOf(given: Arguments, index: number): number {
  if (typeof given.any(index) === 'boolean') fail(VALUE)
  const serial = given.number(index)
  return serial < 0 ? fail(NUM) : Math.round(serial * DAY_SECONDS)
}

function dayOf(given: Arguments, index = 0): Date {
  const days = Math.floor(secondsOf(given, index) / DAY_SECONDS)
  const time = epochOf(given.context.book.countsFrom1904) + days * DAY
  const isClear = time >= FIRST_TRUE_DAY && time < END_OF_TIME && days === Math.floor(given.number(index))
  return isClear ? new Date(time) : outOfRange()
}

const serialFor = ({ context }: Arguments, time: number): number =>
  time >= Math.max(FIRST_TRUE_DAY, epochOf(context.book.countsFrom1904)) && time < END_OF_TIME
    ? (time - epochOf(context.book.countsFrom1904)) / DAY
    : outOfRange()

/** As much of that day of the month as the month has. */
function monthsOn(given: Arguments, dayOfMonth = dayOf(given).getUTCDate()): number {
  const start = dayOf(given)
  const [year, month] = [start.getUTCFullYear(), start.getUTCMonth() + given.whole(1)]
  return serialFor(given, Math.min(Date.UTC(year, month, dayOfMonth), Date.UTC(year, month + 1, 0)))
}

function dateDif(given: Arguments): number {
  const [from, to, unit] = [dayOf(given, 0), dayOf(given, 1), given.text(2).toUpperCase()]
  if (from > to) fail(NUM)
  const years = to.getUTCFullYear() - from.getUTCFullYear()
  const months =
    years * 12 + to.getUTCMonth() - from.getUTCMonth() - Number(to.getUTCDate() < from.getUTCDate())
  const spans = new Map([
    ['D', (Number(to) - Number(from)) / DAY],
    ['M', months],
    ['Y', Math.floor(months / 12)],
    ['YM', months % 12],
  ])
  return spans.get(unit) ?? unsure(`DATEDIF is not worked out for ${unit}`)
}

function workingDays(given: Arguments): (time: number) => boolean {
  const epoch = epochOf(given.context.book.countsFrom1904)
  if (given.values(2).some((value) => typeof value === 'string')) unsure('a holiday is text')
  const holidays = new Set(given.numbers(2).map((serial) => epoch + Math.floor(serial) * DAY))
  return (time) => new Date(time).getUTCDay() % 6 !== 0 && !holidays.has(time)
}

function networkDays(given: Arguments): number {
  const [from, to, isWorked] = [Number(dayOf(given, 0)), Number(dayOf(given, 1)), workingDays(given)]
  let count = 0
  for (let time = Math.min(from, to); time <= Math.max(from, to); time += DAY) count += Number(isWorked(time))
  return from > to ? -count : count
}

function workday(given: Arguments): number {
  const [days, isWorked] = [given.whole(1), workingDays(given)]
  if (Math.abs(days) > 100_000) outOfRange()
  let time = Number(dayOf(given))
  for (let left = Math.abs(days); left > 0; left -= Number(isWorked(time))) time += Math.sign(days) * DAY
  return serialFor(given, time)
}

export const DATE_FUNCTIONS: Record<string, SheetFunction> = {
  DATE: define('vvv', (given) => {
    const year = given.whole(0)
    if (year < 0 || year > 9999) fail(NUM)
    return serialFor(given, Date.UTC(year < 1900 ? year + 1900 : year, given.whole(1) - 1, given.whole(2)))
  }),
  YEAR: define('v', (given) => dayOf(given).getUTCFullYear()),
  MONTH: define('v', (given) => dayOf(given).getUTCMonth() + 1),
  DAY: define('v', (given) => dayOf(given).getUTCDate()),
  WEEKDAY: define('v?v', (given) => {
    const day = dayOf(given).getUTCDay()
    const numberings = [day + 1, ((day + 6) % 7) + 1, (day + 6) % 7]
    return numberings[given.whole(1, 1) - 1] ?? unsure('WEEKDAY is worked out only for types 1 to 3')
  }),
  EDATE: define('vv', (given) => monthsOn(given)),
  EOMONTH: define('vv', (given) => monthsOn(given, 31)),
  DAYS: define('vv', (given) => (Number(dayOf(given, 0)) - Number(dayOf(given, 1))) / DAY),
  DATEDIF: define('vvv', dateDif),
  NETWORKDAYS: define('vv?r', networkDays),
  WORKDAY: define('vv?r', workday),
  TIME: define('vvv', (given) => {
    const seconds = given.whole(0) * 3600 + given.whole(1) * 60 + given.whole(2)
    return seconds < 0 ? NUM : (seconds % DAY_SECONDS) / DAY_SECONDS
  }),
  HOUR: define('v', (given) => Math.floor(secondsOf(given, 0) / 3600) % 24),
  MINUTE: define('v', (given) => Math.floor(secondsOf(given, 0) / 60) % 60),
  SECOND: define('v', (given) => secondsOf(given, 0) % 60),
}
