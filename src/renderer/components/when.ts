import { useEffect, useEffectEvent, useState } from 'react'

const clock = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })
const day = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short' })

/** The time of day, with the date unless it is today's. */
export function formatWhen(at: number | string): string {
  const date = new Date(at)
  const isToday = date.toDateString() === new Date().toDateString()
  return isToday ? clock.format(date) : `${day.format(date)}, ${clock.format(date)}`
}

/** With null, no timer runs. */
export function useInterval(everyMs: number | null, act: () => void): void {
  const onTick = useEffectEvent(act)
  useEffect(() => {
    if (everyMs === null) return undefined
    const timer = setInterval(() => onTick(), everyMs)
    return () => clearInterval(timer)
  }, [everyMs])
}

/** The time, renewed every `everyMs`. */
export function useNow(everyMs: number | null): number {
  const [now, setNow] = useState(() => Date.now())
  useInterval(everyMs, () => setNow(Date.now()))
  return now
}
