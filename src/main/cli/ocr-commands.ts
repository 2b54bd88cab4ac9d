// Turning on the checking of pictures.
import { Argument, type Command } from 'commander'
import type { OcrStatus } from '../../shared/api/maintenance.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { addCommand, client } from './command.ts'
import { EXIT, type OutputOptions, print, warn } from './output.ts'

const PROGRESS_MS = 500

/** A line for each tenth, which reads as well in a log as on a terminal. */
async function install({ json }: OutputOptions): Promise<OcrStatus> {
  let told = -1
  async function tell(): Promise<void> {
    const { state, receivedBytes, downloadBytes } = await client.call('ocr', {})
    const tenths = Math.floor((10 * receivedBytes) / downloadBytes)
    if (state !== 'installing' || tenths === told) return
    told = tenths
    warn(`Downloading PP-OCR: ${formatBytes(receivedBytes)} of ${formatBytes(downloadBytes)}`)
  }
  const timer = json ? undefined : setInterval(() => void tell(), PROGRESS_MS)
  return client.call('installOcr', {}).finally(() => clearInterval(timer))
}

export function addOcrCommand(program: Command): void {
  addCommand(
    program,
    'ocr',
    'Say whether pictures can be checked, or turn that on',
    '`ocr install` downloads the weights from their makers. Exits 3 if there are none that work.',
  )
    .addArgument(new Argument('[action]').choices(['status', 'install']).default('status'))
    .action(async (action: string, options: OutputOptions) => {
      const { state, detail } = action === 'install' ? await install(options) : await client.call('ocr', {})
      print(options, { state, detail }, () => detail)
      if (state !== 'ready') process.exitCode = EXIT.unsuccessful
    })
}
