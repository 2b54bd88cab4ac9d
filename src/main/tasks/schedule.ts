// Cron expressions, in the machine's own time zone.
import { Cron } from 'croner'
import type { Problem } from '../../shared/api/tasks.ts'
import { messageOf } from '../../shared/text/errors.ts'

const MAX_LENGTH = 200
const FORM = 'five fields (minute, hour, day, month, weekday), such as "0 2 * * *" for 02:00 every night'

/** The times at which it is due after `from`, in order. */
export function* startsAfter(schedule: string, from: number): Generator<number, undefined> {
  const cron = new Cron(schedule.trim().split(/\s+/).join(' '))
  for (let next = cron.nextRun(new Date(from)); next; next = cron.nextRun(next)) yield next.getTime()
}

export const nextStart = (schedule: string, from: number): number | null =>
  startsAfter(schedule, from).next().value ?? null

function faultIn(schedule: string): string | undefined {
  const hasForm = /^(@[a-z]+|[^\s:]+(\s+[^\s:]+){4})$/i.test(schedule.trim())
  if (schedule.length > MAX_LENGTH) return `can have at most ${MAX_LENGTH} characters`
  if (!hasForm) return `must have ${FORM}`
  try {
    return nextStart(schedule, Date.now()) === null ? 'names a date that never comes' : undefined
  } catch (error) {
    return `cannot be read (${messageOf(error).replace(/^CronPattern: /, '')}); it must have ${FORM}`
  }
}

export function scheduleProblems(schedule: string | undefined): Problem[] {
  const message = schedule === undefined ? undefined : faultIn(schedule)
  return message ? [{ key: 'schedule', message }] : []
}
