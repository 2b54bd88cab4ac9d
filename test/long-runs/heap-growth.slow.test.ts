// The limit rests on a flag of V8's, which another release of Node may read otherwise.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

const MODULE = new URL('../../src/main/api/heap-growth.ts', import.meta.url).href

async function largestMib(first) {
  const program = `
    import { getHeapSpaceStatistics } from 'node:v8'
    import { limitHeapGrowth } from '${MODULE}'
    ${first}
    const recent = []
    let largest = 0
    for (let turn = 0; turn < 1000; turn++) {
      recent[turn % 40] = Array.from({ length: 5000 }, (_, n) => ({ n }))
      await new Promise(setImmediate)
      largest = Math.max(largest, getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_size)
    }
    console.log(largest / 2 ** 20)`
  const args = ['--no-warnings', '--input-type=module', '--eval', program]
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args)
  expect(stderr).toBe('')
  return Number(stdout)
}

test('the space for new objects stops growing at 16 MiB', async () => {
  const [left, limited] = await Promise.all([largestMib(''), largestMib('limitHeapGrowth()')])
  expect(left).toBeGreaterThan(16)
  expect(limited).toBeLessThanOrEqual(16)
})
