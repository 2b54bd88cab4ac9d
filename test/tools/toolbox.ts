import { expect } from 'vitest'
import { MAX_RESULT_BYTES } from '../../src/main/guards/trim.ts'
import { BUILT_IN_TOOLS } from '../../src/main/tools/built-in.ts'
import { folderWith } from '../workspace/folder.ts'

export function toolsOn(files?: Record<string, string | Uint8Array>, resultBytes = MAX_RESULT_BYTES) {
  const folder = folderWith(files)
  const prepare = async (name: string, input: unknown) =>
    (await BUILT_IN_TOOLS.find((tool) => tool.name === name).open({ workspace: folder })).prepare(input)
  // Each call is the first of its conversation. Tests of what a conversation remembers use a scene.
  const sight = { shown: new Map(), step: 1, state: { changes: [] } }
  const run = async (name: string, input: unknown, signal = new AbortController().signal) =>
    (await prepare(name, input)).run({ ...sight, signal, resultBytes })
  return {
    ...folder,
    prepare,
    run,
    read: (path: string, range = {}) => run('read_file', { path, ...range }),
    preview: async (name: string, input: unknown) => (await prepare(name, input)).preview(sight),
    call: async (name: string, input: unknown, signal?: AbortSignal) => (await run(name, input, signal)).text,
  }
}

export const failure = (message: RegExp) => ({ message: expect.stringMatching(message), name: 'ToolFailure' })
