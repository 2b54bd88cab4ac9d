import fs from 'node:fs'
import { expect } from 'vitest'
import { say, scene } from '../support/scene.ts'

/** A scene whose model gives the replies that are queued, and then says that it is done. */
export async function mending(first, options = {}) {
  let replies = [...first]
  const s = await scene({ ...options, script: () => replies.shift() ?? say() })
  async function goOn(method, input, next) {
    replies = [...next]
    const { run } = await s.call(method, input)
    const summary = await s.host.live.get(run).done
    expect(s.api.rejected).toEqual([])
    return summary
  }
  return {
    ...s,
    edit(keys) {
      const task = JSON.parse(fs.readFileSync(s.taskFile, 'utf8'))
      fs.writeFileSync(s.taskFile, JSON.stringify({ ...task, ...keys }))
    },
    resume: (run, input = {}, next = []) => goOn('resume', { run, limits: {}, ...input }, next),
    reload: (run, next = [], input = {}) => goOn('resume', { run, limits: {}, reload: true, ...input }, next),
    fork: (run, atStep, name, next = []) => goOn('fork', { run, atStep, folder: `${s.root}/${name}` }, next),
    lastRequest: () => s.api.turns.at(-1).body,
  }
}
