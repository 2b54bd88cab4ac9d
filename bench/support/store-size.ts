import { readdirSync, statSync } from 'node:fs'
import path from 'node:path'
import { catchUp } from '../../src/main/review/search/indexing.ts'
import { openStore } from '../../src/main/store/store.ts'
import type { Bench } from '../measure.ts'

/** Everything in Nightdesk's home, with the search index caught up. */
export async function megabytesIn(bench: Bench, home: string): Promise<number> {
  const store = openStore(home)
  await catchUp(store).finally(() => store.close())
  const sizes = readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => ({ name, bytes: statSync(path.join(parentPath, name)).size }))
  bench.say(sizes.map(({ name, bytes }) => `${name} ${bytes}`).join(', '))
  return sizes.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6
}
