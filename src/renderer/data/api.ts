import type { z } from 'zod'
import { API, type Input, type Method, type Output } from '../../shared/api/api.ts'
import type { DesktopBridge } from '../../shared/api/bridge.ts'
import { type Connection, createHttpBridge } from './http-bridge.ts'
import { overlay } from './overlay.ts'
import { navigate } from './route.ts'
import { createStore } from './store.ts'

declare global {
  interface Window {
    nightdesk?: DesktopBridge
  }
}

export const connection = createStore<Connection>(window.nightdesk ? 'connected' : 'connecting')

const bridge = window.nightdesk ?? createHttpBridge(connection.set)
const outputs: { [M in Method]: { output: z.ZodType<Output<M>> } } = API

export async function call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>> {
  const answer = await bridge.call(method, input)
  if (!answer.ok) throw new Error(answer.message)
  return outputs[method].output.parse(answer.value)
}

const changedRuns = createStore<string[]>([])

bridge.subscribe((notice) => {
  if (notice.kind === 'open') navigate(notice.route)
  else if (notice.kind === 'show') overlay.set(notice.overlay)
  else changedRuns.set(notice.runs)
})

/** Calls `refresh` when anything (or only `run`) changes, and after a gap in which notices were missed. */
export function onChange(refresh: () => void, run?: string): () => void {
  const stopChanges = changedRuns.subscribe(() => {
    if (run === undefined || changedRuns.get().some((id) => id.startsWith(run))) refresh()
  })
  const stopConnection = connection.subscribe(() => {
    if (connection.get() === 'connected') refresh()
  })
  return () => {
    stopChanges()
    stopConnection()
  }
}
