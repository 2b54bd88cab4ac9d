import { scene } from '../support/scene.ts'
import { runTask } from '../../src/main/library/main.ts'

export const stock = (run, input = { type: 'object' }) => ({
  stock: { description: 'Look up stock', input, run },
})
export const ALLOWED = { permissions: { allow: ['stock'] } }

/** A scene whose task is run through the library. */
export async function hosted(options) {
  const s = await scene(options)
  return { ...s, runTask: (given) => runTask(s.taskFile, given) }
}
