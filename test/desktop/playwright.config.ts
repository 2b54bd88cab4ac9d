import { defineConfig } from '@playwright/test'
import { hasDisplay, installedElectron } from '../../src/main/cli/electron-binary.ts'

function obstacle() {
  if (!installedElectron()) return 'Electron is not installed. Run `npx install-electron`.'
  return hasDisplay() ? null : 'There is no display. Run `xvfb-run -a npm run test:desktop`.'
}

const skipped = obstacle()
if (skipped) console.error(`The desktop tests are skipped. ${skipped}`)

export default defineConfig({
  testIgnore: skipped ? '**' : [],
  outputDir: '../../test-results/desktop',
  timeout: 300_000,
  expect: { timeout: 30_000 },
  workers: 1,
  reporter: 'list',
})
