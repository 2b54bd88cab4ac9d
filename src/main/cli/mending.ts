// What a terminal says about mending a run that has ended.
import type { ReloadPreview } from '../../shared/api/runs.ts'
import { changesInWords } from '../../shared/task/changes.ts'
import { client } from './command.ts'
import { type OutputOptions, print, say, warn } from './output.ts'
import { indent, section } from './wording.ts'

export function showReload({ file, changes, kept, warnings }: ReloadPreview, options: OutputOptions): void {
  print(options, { event: 'reloaded', changes, kept }, () =>
    changes.length > 0 ? `Reloaded ${file}:\n${indent(changesInWords(changes))}\n` : `Reloaded ${file}.\n`,
  )
  for (const warning of warnings) warn(`Warning: ${warning}`)
}

export async function showRemedies(run: string, { json }: OutputOptions): Promise<void> {
  if (json) return
  const { remedies } = await client.call('obstacles', { run })
  const lines = section('To allow what the model asked for, in the task file:', remedies)
  if (lines.length > 0) say([...lines, `Then: nightdesk resume ${run} --reload`].join('\n'))
  const { raises, ceiling } = await client.call('resumeRoom', { run })
  const flags = Object.entries(raises).map(([key, total]) => `--${key} ${total.replaceAll(',', '')}`)
  if (flags.length > 0)
    say(`\nTo go on, with room for more steps: nightdesk resume ${run} ${flags.join(' ')}`)
  if (ceiling) say(`\n${ceiling}`)
}
