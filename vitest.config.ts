import { defineConfig } from 'vitest/config'

const SLOW = 'test/**/*.slow.test.ts'

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: [SLOW] } },
      { extends: true, test: { name: 'slow', include: [SLOW] } },
    ],
    setupFiles: ['test/setup/environment.ts', 'test/setup/network.ts'],
    // The default leaves a core idle, which on two cores doubles the time.
    maxWorkers: '100%',
    // Tests start real processes, which are slow on a loaded machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
})
