// A person's say on a run's items.
import type { Command } from 'commander'
import type { ReviewedItem } from '../../shared/api/runs.ts'
import type { Values } from '../../shared/task/fields.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { addCommand, client } from './command.ts'
import { pathInFolder } from './file-commands.ts'
import { type OutputOptions, print } from './output.ts'
import { indent } from './wording.ts'

function valuesIn(pairs: string[]): Values {
  const values = new Map<string, string>()
  for (const pair of pairs) {
    const [, field, value] = /^([\p{L}\p{N}][^=]*)=(.*)$/su.exec(pair) ?? []
    if (field === undefined || value === undefined)
      throw new Refusal(`"${pair}" is not FIELD=VALUE. Put quotes around a value that has spaces.`)
    if (values.has(field)) throw new Refusal(`${field} is given twice.`)
    values.set(field, value)
  }
  return Object.fromEntries(values)
}

function itemText({ run, item, path, values }: ReviewedItem, isStaged: boolean): string {
  const lines = Object.entries(values ?? {}).map(([field, value]) => indent(`${field}: ${value}`))
  const waiting = isStaged ? [`This is in the staged copy. \`nightdesk apply ${run}\` brings it over.`] : []
  return [path === item ? item : `${item} is now ${path}`, ...lines, ...waiting].join('\n')
}

export function addItemCommands(program: Command): void {
  addCommand(
    program,
    'correct <run> <item> [field=value...]',
    "Correct an item's values, or record an unknown one",
    'It changes the name, the row and the record. The item goes by its first or its present name. For a task without fields, give name=NEW. Values that change nothing accept the item as it is.',
  )
    .option('--undo', "take back the item's latest correction")
    .action(
      async (name: string, typed: string, pairs: string[], options: OutputOptions & { undo?: boolean }) => {
        if (pairs.length > 0 === Boolean(options.undo))
          throw new Refusal('Give either FIELD=VALUE or --undo.')
        const { run, folder, staged } = await client.call('summary', { run: name })
        const item = pathInFolder(typed, folder)
        const reviewed = await (options.undo
          ? client.call('undoCorrection', { run, item })
          : client.call('correct', { run, item, values: valuesIn(pairs) }))
        print(options, reviewed, () => itemText(reviewed, staged))
      },
    )
}
