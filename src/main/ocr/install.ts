// Downloads the weights. They are in use only once all of them are whole and have been tried.
import { mkdir, mkdtemp, rename, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { parse } from 'yaml'
import { z } from 'zod'
import { messageOf, Refusal } from '../../shared/text/errors.ts'
import { formatDuration } from '../../shared/text/format.ts'
import { StreamMeter } from '../../shared/text/stream-meter.ts'
import { SECOND } from '../../shared/text/units.ts'
import { rootCauseOf } from '../network/connection.ts'
import { fetchSending } from '../network/fetch.ts'
import { sha256, syncFile } from '../store/blobs.ts'
import { removeTree } from '../workspace/tree.ts'
import { hubAddress, type HubFile, type Release } from './published.ts'
import { proveWeights } from './scans.ts'
import { installedFolder } from './weights.ts'

const SILENCE_MS = 30 * SECOND

const settingsSchema = z.object({ PostProcess: z.object({ character_dict: z.array(z.string()) }) })

/** `onBytes` is told of each piece that arrives. */
export async function installWeights(home: string, release: Release, onBytes: (bytes: number) => void) {
  // Held in memory, so that a download which is cut off leaves nothing on disk.
  const files = new Map<string, Buffer | string>()
  for (const [name, file] of Object.entries(release)) {
    const bytes = await download(file, onBytes)
    files.set(name, name.endsWith('.txt') ? keysIn(bytes) : bytes)
  }
  const place = installedFolder(home)
  await mkdir(path.dirname(place), { recursive: true })
  const folder = await mkdtemp(`${place}-`)
  try {
    for (const [name, content] of files) {
      await writeFile(path.join(folder, name), content)
      await syncFile(path.join(folder, name))
    }
    await proveWeights({ folder, id: folder })
    await removeTree(place)
    await rename(folder, place)
  } finally {
    await removeTree(folder)
  }
}

function keysIn(settings: Buffer): string {
  // With no types, the digits and `~` stay characters.
  const { PostProcess } = settingsSchema.parse(parse(settings.toString(), { schema: 'failsafe' }))
  return PostProcess.character_dict.join('\n')
}

async function download(file: HubFile, onBytes: (bytes: number) => void): Promise<Buffer> {
  const url = URL.parse(`${hubAddress()}/${file.path}`)
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Refusal('HF_ENDPOINT must be an http or https address, with no user or password in it.')
  const silence = new AbortController()
  const cause = new Error(`nothing came for ${formatDuration(SILENCE_MS)}`)
  const timer = setTimeout(() => silence.abort(cause), SILENCE_MS)
  try {
    const fetchFile = fetchSending(undefined, () => new StreamMeter({ bytes: file.bytes }))
    const response = await fetchFile(url, { signal: silence.signal })
    if (!response.ok || !response.body) throw new Error(`the answer was ${response.status}`)
    const pieces: Uint8Array[] = []
    for await (const piece of response.body) {
      timer.refresh()
      pieces.push(piece)
      onBytes(piece.length)
    }
    const bytes = Buffer.concat(pieces)
    if (sha256(bytes) !== file.sha256)
      throw new Error('what came is not the published file (its SHA-256 differs)')
    return bytes
  } catch (error) {
    throw new Error(
      `Cannot download ${url.href}: ${messageOf(rootCauseOf(error))}. Nothing was installed. Try again, set HF_ENDPOINT to a mirror, or set NIGHTDESK_OCR_MODELS to a folder of weights.`,
      { cause: error },
    )
  } finally {
    clearTimeout(timer)
    silence.abort()
  }
}
