import { call } from '../support/scene.ts'

export const SHELL = { allow: ['run_command', 'delete_file'] }

export const sh = (command) => call('run_command', { command })
export const read = (path) => call('read_file', { path })
export const put = (path, content = 'x') => call('write_file', { path, content })
export const move = (from, to) => call('move_file', { from, to })
export const unknown = (item, why = 'smudged') => call('report_unknown', { item, why })
export const together = (...steps) => ({ calls: steps.flatMap(({ calls }) => calls) })

/** The last message of request number n: what the model had just been told. */
export const told = (s, n) => JSON.stringify(s.api.turns[n - 1].body.messages.at(-1))
