// Which files a task would take, which it only just leaves out, and what it would make of them.
import type { Preview } from '../../shared/api/preview.ts'
import { type ItemRules, isTableOf, nameOf, stemOf } from '../../shared/task/checks.ts'
import { extensionOf, kindName } from '../../shared/task/file-kinds.ts'
import { sampleName } from '../../shared/task/names.ts'
import { orProblem } from '../../shared/text/errors.ts'
import { formatCount, plural } from '../../shared/text/format.ts'
import { someOf } from '../../shared/views/account.ts'
import { LITTER, asItems, inputsAmong, matcherOf } from '../checks/items.ts'
import { ToolFailure } from '../engine/tool.ts'
import { readTable } from '../fields/table.ts'
import { refuseIfOpen } from '../workspace/locks.ts'
import type { Look } from './folder.ts'

const MAX_NAMED = 2
const MAX_OTHER_KINDS = 3

type Part = Pick<Preview, 'files' | 'sample' | 'obstacles'>

/** Globs ignore case, so `SCAN.JPG` is no near miss: it is taken. */
function nearMisses(rules: ItemRules, folder: string, files: string[]): string[] {
  const matches = matcherOf(rules, folder)
  const left = files.filter((path) => !matches(path) && !isTableOf(rules, path) && !LITTER.test(nameOf(path)))
  const isDeeper = (path: string): boolean => {
    const names = path.split('/')
    return names.slice(1).some((_name, depth) => matches([...names.slice(0, depth), nameOf(path)].join('/')))
  }
  const wanted = /\.\{?([\w,]+)\}?$/.exec(rules.files)?.[1]?.split(',') ?? []
  const isOtherKind = (path: string): boolean =>
    kindName(extensionOf(path) ?? '') !== undefined &&
    wanted.some((extension) => matches(`${path.slice(0, -nameOf(path).length)}${stemOf(path)}.${extension}`))
  const deeper = left.filter(isDeeper)
  // More pictures beside the chosen ones are likelier to be missed than a table is.
  const isAlike = (extension = ''): number =>
    Number(wanted.some((each) => kindName(each.toLowerCase()) === kindName(extension)))
  const others = [...Map.groupBy(left.filter(isOtherKind), extensionOf)].toSorted(
    ([one, some], [other, more]) => isAlike(other) - isAlike(one) || more.length - some.length,
  )
  const rest = others.slice(MAX_OTHER_KINDS).flatMap(([, paths]) => paths)
  const groups: [paths: string[], what: (count: number) => string][] = [
    [deeper, (count) => `${plural(count, 'file')} in subfolders`],
    ...others
      .slice(0, MAX_OTHER_KINDS)
      .map(([extension, paths]): (typeof groups)[number] => [
        paths,
        (count) => plural(count, `.${extension} file`),
      ]),
    [rest, (count) => `${plural(count, 'file')} of other kinds`],
  ]
  return groups.flatMap(([paths, what]) =>
    paths.length > 0 ? `It leaves out ${what(paths.length)}: ${someOf(paths, MAX_NAMED)}.` : [],
  )
}

export function itemsPreview(rules: ItemRules, folder: string, { files, partial }: Look): Part {
  const { value: items, problem } = orProblem(() => asItems(rules, inputsAmong(rules, folder, files)))
  if (!items) return { files: [], obstacles: [problem ?? ''] }
  const [first] = items
  const count = `${partial ? 'At least ' : ''}${formatCount(items.length)}`
  const matched = `${count} ${items.length === 1 ? 'file matches' : 'files match'}: ${someOf(items, MAX_NAMED)}.`
  const { fields, rename } = rules
  return {
    files: [...(first ? [matched] : []), ...(partial ? [partial] : []), ...nearMisses(rules, folder, files)],
    sample: first && fields && rename ? { from: first, to: sampleName(rename, fields, first) } : undefined,
    obstacles: first || partial ? [] : ['No file in the folder matches, so there is nothing to do just now.'],
  }
}

export async function tablePreview(
  { table: name, fields }: ItemRules,
  root: string,
): Promise<Pick<Preview, 'table' | 'obstacles'>> {
  if (!name || !fields) return { obstacles: [] }
  try {
    const { headings, bytes, place } = await readTable({ root }, name, fields)
    await refuseIfOpen(place)
    return { table: { name, headings, isNew: !bytes }, obstacles: [] }
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error
    return { obstacles: [error.message] }
  }
}
