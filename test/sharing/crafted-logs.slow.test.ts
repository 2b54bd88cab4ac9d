import fs from 'node:fs'
import { expect, test } from 'vitest'
import { handlersFor } from '../../src/main/review/handlers.ts'
import { BATCH_CHARACTERS } from '../../src/main/review/opened-logs.ts'
import { scene } from '../support/scene.ts'
import { CRAFTED, longTexts } from './crafted-logs.ts'

async function opening(log: string) {
  const { root, host } = await scene({ script: [] })
  const api = handlersFor(host)
  fs.writeFileSync(`${root}/x.jsonl`, log)
  return { api, opened: api.openLog({ path: `${root}/x.jsonl` }) }
}

// The examining process has its cap on memory here too.
test.each(Object.entries(CRAFTED).filter(([, { limit }]) => limit))(
  '%s: the limit is named',
  async (_, { make, limit }) => {
    const { opened } = await opening(make())
    expect(await opened.then(({ warnings }) => warnings[0], String)).toMatch(limit)
  },
  120_000,
)

test('a log of large events is handed on in small batches, with none missing', async () => {
  const { api, opened } = await opening(longTexts(120_000))
  const { run, shown } = await opened
  const seqs = []
  for (let more = true; more;) {
    const batch = api.savedEvents({ run, after: seqs.length })
    expect(JSON.stringify(batch.events.slice(0, -1)).length).toBeLessThan(BATCH_CHARACTERS + 100)
    seqs.push(...batch.events.map(({ seq }) => seq))
    more = batch.more
  }
  expect(seqs).toEqual(Array.from({ length: shown }, (_, index) => index + 1))
})
