// Which weights read the pictures.
import { existsSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import path from 'node:path'
import { Refusal } from '../../shared/text/errors.ts'
import { hashFile, sha256 } from '../store/blobs.ts'
import { orMissing, typedPath, causeOf } from '../workspace/files.ts'
import { filesIn } from './weight-files.ts'

export const NOT_INSTALLED =
  'Pictures are not checked, because OCR is not installed. To turn it on, press Install OCR in Settings, or run `nightdesk ocr install`.'

export interface Weights {
  folder: string
  /** Of the files' contents. */
  id: string
}

export const ocrFolder = (home: string): string => path.join(home, 'ocr')
export const installedFolder = (home: string): string => path.join(ocrFolder(home), 'weights')

export function chosenFolder(): string | undefined {
  const named = process.env.NIGHTDESK_OCR_MODELS?.trim()
  return named ? typedPath(named) : undefined
}

let known: { stamp: string; id: string } | undefined

/** Undefined if none are installed or chosen. A folder that lacks a file is refused. */
export async function findWeights(home: string): Promise<Weights | undefined> {
  const chosen = chosenFolder()
  const folder = chosen ?? installedFolder(home)
  if (!chosen && !existsSync(folder)) return undefined
  const cure = chosen
    ? 'NIGHTDESK_OCR_MODELS must name a folder with det.onnx, rec.onnx and keys.txt.'
    : 'Run `nightdesk ocr install` again.'
  const names = filesIn(folder)
  const files = names.map((name) => path.join(folder, name))
  try {
    const stats = await Promise.all(files.map((file) => orMissing(stat(file))))
    const missing = names.filter((_, index) => !stats[index]?.isFile())
    if (missing.length > 0) throw new Error(`it has no ${missing.join(' or ')}`)
    const stamp = JSON.stringify([folder, stats.map((file) => [file?.size, file?.ctimeMs])])
    if (known?.stamp !== stamp) {
      const contents = await Promise.all(files.map(hashFile))
      known = { stamp, id: sha256(Buffer.from(contents.map(({ hash }) => hash).join())).slice(0, 16) }
    }
    return { folder, id: known.id }
  } catch (error) {
    const cause = causeOf(error)
    throw new Refusal(`The OCR weights in ${folder} cannot be used: ${cause}. ${cure}`)
  }
}
