// Whether pictures can be checked, and turning that on.
import type { OcrStatus } from '../../shared/api/maintenance.ts'
import { messageOf, Refusal } from '../../shared/text/errors.ts'
import { bytesOf, PUBLISHED } from './published.ts'
import { proveWeights } from './scans.ts'
import { chosenFolder, findWeights, NOT_INSTALLED } from './weights.ts'

const DOWNLOAD_BYTES = bytesOf(PUBLISHED)

/** By home. A second window joins the download that the first began. */
const downloads = new Map<string, { receivedBytes: number; done: Promise<void> }>()
const proven = new Set<string>()

/** The weights are tried, since files with the right names prove nothing. */
export async function ocrStatus(home: string): Promise<OcrStatus> {
  const download = downloads.get(home)
  const facts = {
    fromEnvironment: chosenFolder() !== undefined,
    downloadBytes: DOWNLOAD_BYTES,
    receivedBytes: download?.receivedBytes ?? 0,
  }
  if (download) return { state: 'installing', detail: 'OCR is being installed.', ...facts }
  try {
    const weights = await findWeights(home)
    if (!weights) return { state: 'absent', detail: NOT_INSTALLED, ...facts }
    if (!proven.has(weights.id)) await proveWeights(weights)
    proven.add(weights.id)
    const detail = `Pictures are checked on this machine, with the weights in ${weights.folder}.`
    return { state: 'ready', detail, ...facts }
  } catch (error) {
    return { state: 'broken', detail: messageOf(error), ...facts }
  }
}

/** Does nothing if weights that work are there already. */
export async function installOcr(home: string): Promise<OcrStatus> {
  const { installWeights } = await import('./install.ts')
  const status = await ocrStatus(home)
  if (status.state === 'ready') return status
  if (status.fromEnvironment)
    throw new Refusal(`${status.detail} Mend that, or unset NIGHTDESK_OCR_MODELS to use a download.`)
  const download = downloads.get(home) ?? {
    receivedBytes: 0,
    done: installWeights(home, PUBLISHED, (bytes): void => void (download.receivedBytes += bytes)).finally(
      () => downloads.delete(home),
    ),
  }
  downloads.set(home, download)
  await download.done
  return ocrStatus(home)
}
