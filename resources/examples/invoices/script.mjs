// Lists the invoices, reads each, and adds up what it read.
export const paceMs = 600

export default function reply({ history }) {
  const [listing, ...reads] = history
  if (!listing)
    return {
      thinking: 'I will list the invoices, then read each one.',
      calls: [['list_files', { path: 'may' }]],
    }

  const next = listing.text.match(/^may\/.+\.txt/gm)?.[reads.length]
  if (next) return { calls: [['read_file', { path: next }]] }

  const rows = reads.map(({ input, text }) => ({
    path: input.path,
    due: /^Due:\s*([\d.]+)/m.exec(text)?.[1],
  }))
  const cents = rows.reduce((sum, { due }) => sum + Math.round(Number(due ?? 0) * 100), 0)
  const lines = rows.map(({ path, due }) => `- \`${path}\`: ${due ?? 'no amount found, so not counted'}`)
  return {
    text: `May's ${rows.length} invoices come to **${(cents / 100).toFixed(2)}**.\n\n${lines.join('\n')}`,
  }
}
