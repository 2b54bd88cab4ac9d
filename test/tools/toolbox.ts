import { expect } from 'vitest'
import { MAX_RESULT_BYTES } from '../../src/main/guards/trim.ts'
import { BUILT_IN_TOOLS } from '../../src/main/tools/built-in.ts'
import { folderWith } from '../workspace/folder.ts'

export function toolsOn(files?: Record<string, string | Uint8Array>, resultBytes = MAX_RESULT_BYTES) {
  const folder = folderWith(files)
  const prepare = async (name: string, input: unknown) =>
    (await BUILT_IN_TOOLS.find((tool) => tool.name === name).open({ workspace: folder })).prepare(input)
  return {
    ...folder,
    prepare,
    read: async (path: string, range = {}) =>
      (await prepare('read_file', { path, ...range })).run({
        signal: new AbortController().signal,
        resultBytes,
      }),
    preview: async (name: string, input: unknown) => (await prepare(name, input)).preview(),
    call: async (name: string, input: unknown, signal = new AbortController().signal) =>
      (await (await prepare(name, input)).run({ signal, resultBytes })).text,
  }
}

export const failure = (message: RegExp) => ({ message: expect.stringMatching(message), name: 'ToolFailure' })
