import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { startRounds } from '../../src/main/paging/rounds.ts'
import { post } from '../../src/main/paging/webhook.ts'
import { openHost } from '../../src/main/runs/host.ts'
import { openStore } from '../../src/main/store/store.ts'
import { SECOND } from '../../src/shared/text/units.ts'
import { scene, until } from '../support/scene.ts'
import { serve } from '../support/server.ts'

const text = `task: blocked\n\`\`\` @everyone [x](https://example.com) ${'😀'.repeat(1500)}`
const PAGE = { event: 'halted', text, summary: null }

const discord = z.strictObject({
  content: z
    .string()
    .max(2000)
    .regex(/^```\n[^`]+\n```$/),
  allowed_mentions: z.strictObject({ parse: z.tuple([]) }),
  flags: z.literal(4),
})
const textRun = z.object({ type: z.literal('TextRun'), text: z.string().min(1) })
const card = z.strictObject({
  type: z.literal('AdaptiveCard'),
  version: z.literal('1.2'),
  body: z.array(z.object({ type: z.literal('RichTextBlock'), inlines: z.array(textRun) })).min(1),
})
const teams = z.object({
  type: z.literal('message'),
  attachments: z.tuple([
    z.object({ contentType: z.literal('application/vnd.microsoft.card.adaptive'), content: card }),
  ]),
})
const ordinary = z.strictObject({ event: z.string(), text: z.literal(text), summary: z.null() })
const CONNECTOR = '/webhookb2/a@b/IncomingWebhook/c/d'

test.each([
  ['/api/webhooks/123456789012345678/a-b_c', discord],
  ['/api/v10/webhooks/123456789012345678/abc?thread_id=1', discord],
  [CONNECTOR, teams.strict()],
  ['/workflows/abc/triggers/manual/paths/invoke?sig=x', teams.extend(ordinary.shape)],
  ['/powerautomate/automations/direct/cu/1/workflows/abc/triggers/manual/paths/invoke', teams],
  ['/api/webhooks/123456789012345678/abc/slack', ordinary],
  ['/api/webhooks/7/nightdesk', ordinary],
])('%s gets a body that it accepts', async (address, schema) => {
  const server = await serve(({ body }) => {
    const isAccepted = Buffer.byteLength(body) < 28_000 && schema.safeParse(JSON.parse(body)).success
    return { status: isAccepted ? 200 : 400, body: '1' }
  })
  expect(await post(new URL(server.url + address), PAGE)).toBeNull()
})

test("a failure that Teams' connector reports with a 200 is a failure", async () => {
  const body =
    'Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error 429 with id'
  const server = await serve(() => ({ body }))
  expect((await post(new URL(server.url + CONNECTOR), PAGE)).error).toContain('HTTP error 429')
})

test('an address gets one heartbeat a minute from all processes, and the last one left keeps time', async () => {
  const monitor = await serve()
  const s = await scene({ settings: { notify: { heartbeat: `${monitor.url}/all` } } })
  const other = openHost(openStore(s.home), s.clock)
  onTestFinished(() => other.store.close())
  const stopFirst = startRounds(s.host)
  s.clock.advance(30 * SECOND)
  const own = { run: 'r1', notify: { heartbeat: `${monitor.url}/own` } }
  const stops = [startRounds(other), startRounds(other), startRounds(s.host, own)]
  await stopFirst()
  await until(() => monitor.hits.length >= 2)
  s.clock.advance(30 * SECOND)
  for (const stop of stops) await stop()
  expect(monitor.hits.map(({ url }) => url).toSorted((a, b) => a.localeCompare(b))).toEqual([
    '/all',
    '/all',
    '/own',
  ])
})
