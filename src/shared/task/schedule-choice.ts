// A schedule as a person chooses it, and as the task file holds it.
import cronstrue from 'cronstrue'
import { formatList } from '../text/format.ts'

/** Only these divide a day, so only they keep their gap over midnight. */
export const HOUR_GAPS = [1, 2, 3, 4, 6, 8, 12]
/** By cron's numbers, in the order of a week. */
export const WEEK = new Map([
  [1, 'Monday'],
  [2, 'Tuesday'],
  [3, 'Wednesday'],
  [4, 'Thursday'],
  [5, 'Friday'],
  [6, 'Saturday'],
  [0, 'Sunday'],
])

export interface ScheduleChoice {
  repeat: 'daily' | 'weekdays' | 'days' | 'hours'
  hour: number
  minute: number
  /** For `days`. */
  days: number[]
  /** For `hours`. */
  gap: number
}

export const NIGHTLY: ScheduleChoice = { repeat: 'daily', hour: 2, minute: 0, days: [1], gap: 6 }

export function cronOf({ repeat, hour, minute, days, gap }: ScheduleChoice): string {
  if (repeat === 'hours')
    return `${minute} ${gap === 1 ? '*' : hour % gap === 0 ? `*/${gap}` : `${hour % gap}-23/${gap}`} * * *`
  const weekdays = { daily: '*', weekdays: '1-5', days: days.toSorted((a, b) => a - b).join() }
  return `${minute} ${hour} * * ${weekdays[repeat]}`
}

/** Undefined if no choice starts at just those times. */
export function choiceOf(cron: string): ScheduleChoice | undefined {
  const plain = cron.trim().split(/\s+/).join(' ')
  const [, minutes, hours = '', weekdays = ''] = /^([0-5]?\d) (\S+) \* \* (\S+)$/.exec(plain) ?? []
  if (minutes === undefined) return undefined
  const minute = Number(minutes)
  if (/^([01]?\d|2[0-3])$/.test(hours)) {
    const at = { ...NIGHTLY, hour: Number(hours), minute }
    if (weekdays === '*') return at
    if (weekdays === '1-5') return { ...at, repeat: 'weekdays' }
    if (!/^[0-7](,[0-7])*$/.test(weekdays)) return undefined
    return { ...at, repeat: 'days', days: [...new Set(weekdays.split(',').map((day) => Number(day) % 7))] }
  }
  const [whole, first = '0', every = '1'] = /^(?:\*|(\d+)-23)(?:\/(\d+))?$/.exec(hours) ?? []
  const [hour, gap] = [Number(first), Number(every)]
  const fits = whole && weekdays === '*' && HOUR_GAPS.includes(gap) && hour < gap
  return fits ? { ...NIGHTLY, repeat: 'hours', hour, minute, gap } : undefined
}

export const clockOf = ({ hour, minute }: ScheduleChoice): string =>
  [hour, minute].map((part) => String(part).padStart(2, '0')).join(':')

function anyInWords(cron: string): string {
  try {
    return cronstrue.toString(cron, { use24HourTimeFormat: true })
  } catch {
    // The task's own check says what is wrong with it.
    return cron
  }
}

export function scheduleInWords(cron: string): string {
  const choice = choiceOf(cron)
  if (!choice) return anyInWords(cron)
  const { repeat, days, gap } = choice
  if (repeat === 'hours') return `Every ${gap === 1 ? 'hour' : `${gap} hours`} from ${clockOf(choice)}`
  const named = formatList([...WEEK].flatMap(([day, name]) => (days.includes(day) ? name : [])))
  return `Every ${{ daily: 'day', weekdays: 'weekday', days: named }[repeat]} at ${clockOf(choice)}`
}
