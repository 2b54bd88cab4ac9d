import { useEffect, useState } from 'react'
import type { Input, Method, Output } from '../../shared/api/api.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { call, connection } from './api.ts'
import { type Loaded, useStore } from './store.ts'

export interface Query<Value> extends Loaded<Value> {
  /** The answer in hand is to an earlier input. */
  stale: boolean
  reload: () => void
}

/** Asks again when the input's content changes, after `delayMs`, and when a lost connection returns. */
export function useQuery<M extends Method>(method: M, input: Input<M>, delayMs = 0): Query<Output<M>> {
  const [round, setRound] = useState(0)
  const key = JSON.stringify([input, round, useStore(connection) === 'lost'])
  const [asked, setAsked] = useState({ key, input })
  if (asked.key !== key) setAsked({ key, input })
  const [answer, setAnswer] = useState<Loaded<Output<M>> & { key?: string }>({})

  useEffect(() => {
    let wanted = true
    const timer = setTimeout(() => {
      call(method, asked.input).then(
        (value) => wanted && setAnswer({ key: asked.key, value }),
        (error: unknown) =>
          wanted && setAnswer(({ value }) => ({ key: asked.key, value, error: messageOf(error) })),
      )
    }, delayMs)
    return () => {
      wanted = false
      clearTimeout(timer)
    }
  }, [method, asked, delayMs])

  const { value, error } = answer
  return { value, error, stale: answer.key !== key, reload: () => setRound(round + 1) }
}

export interface Action {
  busy: boolean
  error: string | undefined
  run: (job: () => Promise<unknown>) => void
}

/** Something that a person asked for, which may take a moment and may fail. */
export function useAction(): Action {
  const [status, setStatus] = useState<{ busy: boolean; error?: string }>({ busy: false })
  function run(job: () => Promise<unknown>): void {
    setStatus({ busy: true })
    job().then(
      () => setStatus({ busy: false }),
      (error: unknown) => setStatus({ busy: false, error: messageOf(error) }),
    )
  }
  return { busy: status.busy, error: status.error, run }
}

/** The time, renewed every `everyMs`; with null, no timer runs. */
export function useNow(everyMs: number | null): number {
  const [now, setNow] = useState(() => Date.now())
  useEffect(() => {
    if (everyMs === null) return undefined
    const timer = setInterval(() => setNow(Date.now()), everyMs)
    return () => clearInterval(timer)
  }, [everyMs])
  return now
}
