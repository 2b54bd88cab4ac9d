import type { Desk } from '../../shared/api.ts'
import { call, onChange } from './api.ts'
import { createKept } from './kept.ts'

export type DeskRun = Desk['runs'][number]

export const { refresh: refreshDesk, useValue: useDesk } = createKept(() => call('desk', {}))

onChange(refreshDesk)
// The last 24 hours move on without any notice.
addEventListener('focus', refreshDesk)
refreshDesk()
