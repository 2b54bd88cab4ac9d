// What "Verified" would prove of a task, and what it would not.
import type { Preview } from '../../shared/api/preview.ts'
import { type Check, type ItemRules, describeCheck, describeItems } from '../../shared/task/checks.ts'
import { filesInWords } from '../../shared/task/file-kinds.ts'
import { type Task, hasChecks } from '../../shared/task/task.ts'
import { formatList } from '../../shared/text/format.ts'
import { idleNameOf } from '../tasks/name-advice.ts'

function ofItems(rules: ItemRules): string[] {
  const { files, fields, rename, table, max_unknown: most, second_reader: isReadTwice } = rules
  const unknown = `At most ${most} of the files${typeof most === 'string' ? ', rounded up,' : ''} may be reported unknown.`
  if (!fields) return [`${describeItems(rules)}.`, unknown]
  return [
    `Each ${filesInWords(files)} has its ${formatList(Object.keys(fields))} recorded, or is reported unknown.`,
    unknown,
    ...(rename ? ['Nightdesk makes each name from those values, so no other name counts.'] : []),
    ...(table ? [`Each recorded file has its row in ${table}.`] : []),
    'A date or a number is flagged for you if it is not found in its own file. In a picture, that takes OCR.',
    ...(isReadTwice ? ['Any value is flagged if a second reading differs.'] : []),
  ]
}

/** A pattern with no wildcard is one file, and reads better as that. */
function ofCheck(check: Check): string {
  if (check.command) return `The command “${check.command}” passes.`
  const isOneFile = !/[*?[{]/.test(check.files ?? '*')
  return `${isOneFile ? describeCheck(check).replace('at least one of ', '') : describeCheck(check)}.`
}

function leftOpen(task: Task): (string | false | undefined)[] {
  const { items, done_when: checks, network } = task
  if (!hasChecks(task)) return ['Everything. You have only the model’s word that it is done.']
  const anyName = !items?.produces && idleNameOf(task)
  return [
    items?.fields &&
      'Whether each value is the right one. A subtotal taken for the total is on the page too.',
    anyName &&
      `The names: any name counts, even ${anyName}.${items?.renamed_to ? '' : ' So does any change to a file.'}`,
    items?.renamed_to && !anyName && 'Whether a name that fits is true of its file.',
    items?.produces && !checks.some(({ schema, columns }) => schema ?? columns) && 'What each output says.',
    checks.some(({ command }) => command) &&
      'Whatever the command does not test. Code can be bent to pass, so read the changes.',
    ...checks.map(({ files, schema, columns }) => files && !schema && !columns && `What is in ${files}.`),
    network.length > 0 && 'Whether every record was fetched, and copied correctly.',
  ]
}

export function checksPreview(task: Task): Pick<Preview, 'checked' | 'unchecked'> {
  return {
    checked: [...(task.items ? ofItems(task.items) : []), ...task.done_when.map(ofCheck)],
    unchecked: [...new Set(leftOpen(task).flatMap((sentence) => sentence || []))],
  }
}
