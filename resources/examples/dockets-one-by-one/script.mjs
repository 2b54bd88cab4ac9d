// Plays a clerk who is handed one docket, and knows nothing of the others.
export const paceMs = 120

const DOCKET = /^(\w+) .*\n.*\nDate\s+(\d+).*\nNet\s+([\d.,]+) kg/m

export default function reply({ prompt, history: [read, acted] }) {
  const path = /this one item only: (.+)/.exec(prompt)[1]
  if (!read) return { calls: [['read_file', { path }]] }
  if (acted) return { text: 'Done.' }

  const [, supplier, day, weight] = DOCKET.exec(read.text) ?? []
  if (!weight) return { calls: [['report_unknown', { item: path, why: 'No net weight can be read.' }]] }
  const to = `${supplier.toLowerCase()}_2026-03-${day.padStart(2, '0')}_${weight.replace(',', '.')}kg.txt`
  return {
    thinking: `It is from ${supplier}, and weighs ${weight} kg.`,
    calls: [['move_file', { from: path, to }]],
  }
}
