// Plays a clerk who reads each docket and names it from what it says.
export const paceMs = 70

// A script cannot see, so it is told what the four pictures show.
const PICTURES = {
  'scan-002.png': 'KEANE SHELLFISH, PIER ROAD\nDelivery docket 0002\nDate   01/03/2026\nNet    26.8 kg\n',
  'scan-004.jpg': 'BURKE FARMS, THE POINT\nDelivery docket 0004\nDate   01/03/2026\nNet    41.6 kg\n',
  'scan-007.jpg': 'WALSH SEAFOODS, NORTH SLIP\nDelivery docket 0007\nDate   01/03/2026\nNet    63.8 kg\n',
  'scan-011.png': 'WALSH SEAFOODS, NORTH SLIP\nDelivery docket 0011\nDate   01/03/2026\nNet    93.4 kg\n',
}

/** The new name, from a call to read_file and its result. */
function nameFor({ input, text: result, isError }) {
  if (isError) return undefined
  const text = PICTURES[input.path] ?? result
  const extension = input.path.split('.').at(-1)
  const supplier = /^([A-Z]+) [A-Z]+,/m.exec(text)?.[1]
  const day = /^Date\s+(\d+)(?:\/03\/| March )2026/m.exec(text)?.[1]
  const weight = /^Net\s+([\d.,]+) kg/m.exec(text)?.[1]
  if (!supplier || !day || !weight) return undefined
  return `${supplier.toLowerCase()}_2026-03-${day.padStart(2, '0')}_${weight.replace(',', '.')}kg.${extension}`
}

const SHELVES = ['sorted', 'sorted-again', 'final', 'really-final']

/** A task with no `items` never says when the job is done, so this goes on until a breaker trips. */
function tidy(history, n) {
  const from = history.findLast(({ tool, isError }) => tool === 'move_file' && !isError)?.input.to
  if (!from) return { text: 'There is nothing that I can rename.' }
  const to = `${SHELVES[n % SHELVES.length]}/${from.split('/').at(-1)}`
  return { thinking: 'The folder could be tidier still.', calls: [['move_file', { from, to }]] }
}

export default function reply({ n, prompt, history }) {
  const last = history.at(-1)
  if (last?.tool === 'read_file') {
    const { path } = last.input
    const name = nameFor(last)
    if (name) return { calls: [['move_file', { from: path, to: name }]] }
    const why = last.isError ? 'The file cannot be opened.' : 'The net weight is blank.'
    return { thinking: `${why} I will not guess.`, calls: [['report_unknown', { item: path, why }]] }
  }

  const listing = history.findLast(({ tool }) => tool === 'list_files')
  if (!listing) return { thinking: 'I need to see what is in the folder.', calls: [['list_files', {}]] }

  const latest = history.findLast(({ tool }) => tool === 'read_file')?.input.path ?? ''
  const next = listing.text.match(/^scan-\d+\.\w+/gm)?.find((path) => path > latest)
  if (next) return { calls: [['read_file', { path: next }]] }
  return prompt.includes('will be checked') ? { text: 'Every docket is accounted for.' } : tidy(history, n)
}
