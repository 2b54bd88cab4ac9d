// An item for the review screen, from the snapshots, with the places where its values stand.
import type { Input } from '../../shared/api/api.ts'
import type { Item } from '../../shared/log/ledger.ts'
import { applyEvent } from '../../shared/log/reducer.ts'
import { initialState } from '../../shared/log/initial-state.ts'
import type { RunState } from '../../shared/log/state.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { valuesOf } from '../../shared/views/item-values.ts'
import type { Scan } from '../../shared/views/scans.ts'
import { ToolFailure } from '../engine/tool.ts'
import { type Wanted, wantedFrom, wantedIn } from '../evidence/finding.ts'
import { Folder } from '../evidence/folder.ts'
import { type Paper, type StoredFile, openPaper } from '../evidence/paper.ts'
import { storedTree } from '../evidence/stored-run.ts'
import { valuesInName } from '../evidence/values.ts'
import { boxOf } from '../ocr/line-box.ts'
import { drawPage } from '../ocr/scans.ts'
import type { Store } from '../store/store.ts'
import { dataAddress } from './compare.ts'

type PictureMark = Extract<Scan, { kind: 'picture' }>['marks'][number]
type Sought = Wanted & { wasFound: boolean }

function soughtIn({ ledger }: RunState, item: Item): Sought[] {
  return valuesOf(item).flatMap(({ field, text, other, state }) =>
    [text, ...(other ? [other] : [])].flatMap((spelling) => {
      const wanted =
        field === undefined
          ? valuesInName(spelling).map(wantedFrom)
          : [wantedIn(field, ledger?.rules.fields?.[field] ?? 'text', spelling)]
      return wanted.map((one) => ({ ...one, text: spelling, wasFound: state === 'found' }))
    }),
  )
}

/** The function that it returns keeps up with the run last asked for, since a review asks for item after item. */
export function scansIn(store: Store): (request: Input<'scan'>) => Promise<Scan> {
  let last: { state: RunState; folder: Folder } | undefined
  return ({ run, item: name, page = 1 }) => {
    if (last?.state.start.run !== run) last = undefined
    for (const event of store.log.events(run, last?.state.seq)) {
      if (event.type === 'run.started')
        last = { state: initialState(event), folder: new Folder(event, () => storedTree(store, event)) }
      else if (last) applyEvent(last.state, event)
      if (event.type === 'files.changed') last?.folder.follow(event)
    }
    const item = last?.state.ledger?.byName.get(name) ?? last?.state.ledger?.byPath.get(name)
    if (!last || !item) throw new Refusal(`${name} is no item of this run.`)
    const hash = last.folder.contentOf(item)
    if (!hash) return Promise.resolve({ kind: 'none', why: 'No copy of it is stored.' })
    return scanOf(store, { name: item.name, hash }, soughtIn(last.state, item), page)
  }
}

/** Where OCR has read it, or else only the page. */
function markOn(
  { finder, stretches }: Paper,
  wanted: Wanted,
): (Omit<PictureMark, 'box'> & Partial<PictureMark>) | undefined {
  const place = finder.find(wanted)
  const stretch = place && stretches.findLast(({ at }) => at <= place.at)
  if (!place || !stretch) return undefined
  const start = place.at - stretch.at
  const box = stretch.line && boxOf(stretch.line, start, start + place.length)
  return { field: wanted.field, text: wanted.text, page: stretch.page, box }
}

async function marksOn(
  store: Store,
  file: StoredFile,
  paper: Paper,
  sought: Sought[],
): Promise<PictureMark[]> {
  const marks: PictureMark[] = []
  for (const wanted of sought) {
    let mark = markOn(paper, wanted)
    // A PDF's own text does not say where on the page it stands.
    if (mark && !mark.box) mark = markOn(await openPaper(store, file, { pages: [mark.page] }), wanted)
    else if (!mark && wanted.wasFound) mark = markOn(await openPaper(store, file, { look: 'second' }), wanted)
    if (mark?.box) marks.push({ ...mark, box: mark.box })
  }
  return marks
}

async function scanOf(store: Store, file: StoredFile, sought: Sought[], page: number): Promise<Scan> {
  const paper = await openPaper(store, file)
  if (!paper.hasPages) {
    if (paper.gap && !paper.text) return { kind: 'none', why: paper.gap }
    const marks = sought.flatMap((wanted) => {
      const place = paper.finder.find(wanted)
      return place ? [{ field: wanted.field, text: wanted.text, ...place }] : []
    })
    return { kind: 'text', text: paper.text, marks }
  }
  try {
    const turn = paper.scanned.find((scanned) => scanned.page === page)?.turn
    const [{ data, mediaType, pageCount }, marks] = await Promise.all([
      drawPage(store.blobs.read(file.hash), page, turn),
      marksOn(store, file, paper, sought),
    ])
    return { kind: 'picture', url: dataAddress(mediaType, data), page, pages: pageCount, marks }
  } catch (error) {
    if (error instanceof ToolFailure) return { kind: 'none', why: error.message }
    throw error
  }
}
