import { expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { kept } from '../../src/renderer/data/kept.ts'

test("a secret outlives its screen without reaching the browser's storage", () => {
  const stored = new Map()
  vi.stubGlobal('localStorage', {
    getItem: (key) => stored.get(key),
    setItem: (key, text) => stored.set(key, text),
  })
  onTestFinished(() => void vi.unstubAllGlobals())
  kept('price', z.string()).set('0.125')
  kept('webhook', z.string(), { isSecret: true }).set('private-topic')
  expect(['price', 'webhook'].map((name) => kept(name, z.string()).get())).toEqual(['0.125', 'private-topic'])
  expect([...stored.values()]).toEqual(['"0.125"'])
})
