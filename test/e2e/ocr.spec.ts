import type { ServerResponse } from 'node:http'
import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test } from './fixture.ts'
import { goTo } from './journey.ts'
import { listen } from './loopback.ts'

test('Settings shows a download of the weights as it goes, and why it failed', async ({ page, app }) => {
  let answer: ServerResponse | undefined
  const hub = await listen((_request, response) => void (answer = response).write(Buffer.alloc(1_000_000)))
  await app.open(page, { HF_ENDPOINT: hub.address })
  await goTo(page, 'Settings')
  const section = page.getByRole('region', { name: 'Checking pictures' })
  await section.getByRole('button', { name: 'Install OCR' }).click()
  await expect(section.getByRole('meter')).toContainText('1 MB of 27.6 MB')
  await expectAccessible(page, 'Downloading')
  answer?.end()
  await expect(section.getByRole('alert')).toContainText('SHA-256 differs')
  await expect(section.getByRole('button', { name: 'Install OCR' })).toBeEnabled()
  hub.close()
})
