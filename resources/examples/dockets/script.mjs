// Plays a careful clerk: reads each docket and names it from what it says.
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

export default function reply({ history }) {
  const last = history.at(-1)
  if (!last) return { thinking: 'First I need to see what is in the folder.', calls: [['list_files', {}]] }

  const name = last.tool === 'read_file' && nameFor(last)
  if (name) return { calls: [['move_file', { from: last.input.path, to: name }]] }

  const reads = history.filter(({ tool }) => tool === 'read_file')
  const next = history[0].text.match(/^scan-\d+\.\w+/gm)?.[reads.length]
  const thinking =
    last.tool === 'read_file' && !last.isError
      ? `${last.input.path} has no weight on it. I will not guess one.`
      : undefined
  if (next) return { thinking, calls: [['read_file', { path: next }]] }

  const renamed = history.filter(({ tool, isError }) => tool === 'move_file' && !isError)
  const unreadable = reads.filter((read) => !nameFor(read)).map(({ input }) => input.path)
  return {
    text: `I renamed ${renamed.length} dockets. ${unreadable.length} have no readable weight, so I left them: ${unreadable.join(', ')}.`,
  }
}
