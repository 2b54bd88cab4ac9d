// Plays a careful clerk: reads each docket and names it from what it says.
export const paceMs = 70

function nameFor(text, extension) {
  const supplier = /^([A-Z]+) [A-Z]+,/m.exec(text)?.[1]
  const day = /^Date\s+(\d+)(?:\/03\/| March )2026/m.exec(text)?.[1]
  const weight = /^Net\s+([\d.,]+) kg/m.exec(text)?.[1]
  if (!supplier || !day || !weight) return undefined
  return `${supplier.toLowerCase()}_2026-03-${day.padStart(2, '0')}_${weight.replace(',', '.')}kg.${extension}`
}

export default function reply({ history }) {
  const last = history.at(-1)
  if (!last) return { thinking: 'First I need to see what is in the folder.', calls: [['list_files', {}]] }

  const name = last.tool === 'read_file' && nameFor(last.text, 'txt')
  if (name) return { calls: [['move_file', { from: last.input.path, to: name }]] }

  const reads = history.filter(({ tool }) => tool === 'read_file')
  const next = history[0].text.match(/^scan-\d+\.\w+/gm)?.[reads.length]
  const thinking =
    last.tool === 'read_file' ? `${last.input.path} has no weight on it. I will not guess one.` : undefined
  if (next) return { thinking, calls: [['read_file', { path: next }]] }

  const renamed = history.filter(({ tool, isError }) => tool === 'move_file' && !isError)
  const unreadable = reads.filter(({ text }) => !nameFor(text, 'txt')).map(({ input }) => input.path)
  return {
    text: `I renamed ${renamed.length} dockets. ${unreadable.length} have no readable weight, so I left them: ${unreadable.join(', ')}.`,
  }
}
