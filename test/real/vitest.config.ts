import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

const MINUTE = 60_000

export default defineConfig({
  root: fileURLToPath(new URL('../..', import.meta.url)),
  test: {
    include: ['test/real/**/*.real.ts'],
    setupFiles: ['test/setup/environment.ts'],
    // A model on the CPU takes every core, and reads some tens of tokens a second.
    fileParallelism: false,
    testTimeout: 30 * MINUTE,
    hookTimeout: 10 * MINUTE,
    expect: { poll: { timeout: 10 * MINUTE, interval: 500 } },
  },
})
