import { access, constants, lstat } from 'node:fs/promises'
import { z } from 'zod'
import type { Preview } from '../../shared/log/events.ts'
import { clip, formatBytes } from '../../shared/text/format.ts'
import { digest } from '../workspace/digest.ts'
import { BoundaryCrossing, ToolFailure } from '../engine/tool.ts'
import { remedyForAddress } from '../guards/remedies.ts'
import { normalAddress, placeHolding } from '../network/address.ts'
import { Pacer } from '../network/pacer.ts'
import { acceptedNote, assertUsable, headOf, shownReply, statusOf } from '../network/reply.ts'
import { headersOf, isRead, send, type Reply, type Request } from '../network/send.ts'
import { sitesOf, type Site } from '../network/sites.ts'
import { hashFile, sha256 } from '../store/blobs.ts'
import { assertUnmoved, type Place } from '../workspace/confine.ts'
import { entryKindOf, orMissing } from '../workspace/files.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { defineTool } from './define-tool.ts'
import { writeFile } from './write-file.ts'
import {
  explained,
  filePathInput,
  locate,
  plainPreview,
  shownPath,
  stateOf,
  textInput,
  writeAt,
} from './file-action.ts'

const MAX_URL_LENGTH = 8000
const MAX_REQUEST_BYTES = 1_000_000
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'] as const

const input = z.strictObject({
  url: z.string().max(MAX_URL_LENGTH),
  method: z.string().toUpperCase().pipe(z.enum(METHODS)).default('GET').describe(METHODS.join(', ')),
  body: z
    .union([textInput, z.record(z.string(), z.unknown()), z.array(z.unknown())])
    .optional()
    .describe('Text, sent as it is, or JSON.'),
  save_to: filePathInput.optional().describe('A file to hold the body, which is then not shown.'),
})

export const httpRequest = defineTool({
  name: 'http_request',
  doing: 'send a request that changes something',
  doingUnasked: 'fetch data',
  byDefault: 'ask',
  traits: { verb: 'Send', done: 'Sent', subject: ['{method=GET}', '{url}', '→ {save_to}'], changes: 'whole' },
  isOffered: ({ network }) => network.length > 0,
  outlets: ({ network }) => network.map(({ url }) => url),
  setUp: ({ task, savedSecrets }) => ({ sites: sitesOf(task.network, savedSecrets), pacer: new Pacer() }),
  description: ({ sites }) =>
    `Sends one HTTP request. Credentials are added and requests are spaced for you. Use save_to for large or binary responses. Only these URLs, and what is below them, can be reached: ${listed(sites)}`,
  input,
  async prepare(given, { workspace }, network) {
    const request = requestOf(network.sites, given)
    const place = given.save_to === undefined ? undefined : await locate(workspace, given.save_to)
    const { method, url, site } = request
    return {
      subject: {
        kind: 'request',
        method,
        url: url.href,
        ...(place && { writes: [place.relative], standsFor: writeFile.name }),
      },
      undo: isRead(request)
        ? place
          ? 'by snapshot'
          : 'changes nothing'
        : { impossible: `What this changes at ${url.host} cannot be undone from here.` },
      preview: async () => previewOf(request, place && { place, state: await targetState(workspace, place) }),
      async run(context) {
        // A request is not spent on a file that cannot be written.
        if (place) await targetState(workspace, place)
        const reply = await send(network, request, context)
        // A redirect to an entry without a schema must not let an unchecked body through.
        assertUsable(reply, reply.to.site.check ?? site.check)
        return { text: place ? await save(workspace, place, reply) : shownReply(reply) }
      },
    }
  },
})

const listed = (sites: Site[]) => sites.map(({ base }) => base.origin + base.pathname).join(' , ')

function requestOf(sites: Site[], given: z.output<typeof input>): Request {
  const { method } = given
  const url = normalAddress(given.url)
  if (!url)
    throw new ToolFailure(`${clip(given.url, 200)} is not a whole URL. Begin with one of: ${listed(sites)}`)
  const site = placeHolding(sites, url)
  if (!site) {
    throw new BoundaryCrossing(
      `${clip(given.url, 200)} is not a URL that this task lists. Stay at or below: ${listed(sites)}`,
      remedyForAddress(url.href),
    )
  }
  const body = bodyOf(given.body)
  if (body && isRead(given))
    throw new ToolFailure(`A ${method} cannot have a body. Put the values in the URL.`)
  if (method === 'HEAD' && given.save_to) throw new ToolFailure('A HEAD brings no body to save. Use GET.')
  return { method, url, site, body }
}

function bodyOf(given: string | object = ''): Request['body'] {
  const text = typeof given === 'string' ? given : JSON.stringify(given)
  if (text === '') return undefined
  if (Buffer.byteLength(text) > MAX_REQUEST_BYTES) {
    throw new ToolFailure(`The body is over ${formatBytes(MAX_REQUEST_BYTES)}. Send less at a time.`)
  }
  return { text, type: isJsonDocument(text) ? 'application/json' : 'text/plain; charset=utf-8' }
}

function isJsonDocument(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object'
  } catch {
    return false
  }
}

interface TargetState {
  exists: boolean
  version: string
}

/** Refuses a place that a body cannot be saved to. */
function targetState(workspace: Workspace, place: Place): Promise<TargetState> {
  return explained(`save to ${place.relative}`, async () => {
    await assertUnmoved(workspace, place)
    const stats = await orMissing(lstat(place.absolute))
    if (stats && !stats.isFile())
      throw new ToolFailure(`Cannot save to ${place.relative}: it is a ${entryKindOf(stats)}.`)
    if (stats) await access(place.absolute, constants.W_OK)
    return { exists: stats !== undefined, version: await stateOf(place) }
  })
}

async function refuseLoss(
  { reach }: Workspace,
  { absolute, relative }: Place,
  body: Uint8Array,
): Promise<void> {
  const { hash, size } = await explained(`save to ${relative}`, () => hashFile(absolute))
  if (sha256(body.subarray(0, size)) === hash) return
  throw new BoundaryCrossing(
    `${relative} is append-only, and the body would replace what it holds. Save to another file.`,
    reach.remedyForLoss(relative),
  )
}

async function save(workspace: Workspace, place: Place, reply: Reply): Promise<string> {
  try {
    if (reply.status === 204) throw new ToolFailure(`There is no body, so ${place.relative} was left alone.`)
    const { exists } = await targetState(workspace, place)
    if (exists && workspace.reach.isAppendOnly(place.relative)) await refuseLoss(workspace, place, reply.body)
    await explained(`save to ${place.relative}`, () => writeAt(workspace, place, reply.body))
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error
    error.message = `${statusOf(reply)}. ${error.message}${acceptedNote(reply)}`
    throw error
  }
  // The digest tells a poll that brought news from one that did not.
  const summary = `${formatBytes(reply.body.length)}, digest ${digest(reply.body).slice(0, 8)}`
  return `${headOf(reply)}\n\nSaved the body (${summary}) to ${shownPath(place)}.`
}

function previewOf(request: Request, target?: { place: Place; state: TargetState }): Preview {
  const { method, url, site, body } = request
  const headers = Object.entries(headersOf(request, '(unique to this call)')).map(
    ([name, value]) => `${name}: ${Object.hasOwn(site.headers, name) ? '(from the task)' : value}`,
  )
  const saving = target && `${target.state.exists ? 'replace' : 'create'} ${shownPath(target.place)}`
  // The body comes last, so that nothing in it can pass for a part of the preview.
  const text = [
    ...(saving ? [`The response will ${saving}.`, ''] : []),
    `${method} ${url.href}`,
    ...headers,
    ...(body ? ['', body.text] : []),
  ].join('\n')
  const title = `Send ${method} to ${clip(url.href, 200)}${saving ? ` and ${saving}` : ''}`
  return plainPreview(title, text, target?.state.version ?? '')
}
