import { call, connection } from './api.ts'
import { createKept } from './kept.ts'

export const { refresh: refreshHealth, useValue: useHealth } = createKept(() => call('readiness', {}))

connection.subscribe(() => {
  if (connection.get() === 'connected') refreshHealth()
})
if (connection.get() === 'connected') refreshHealth()
