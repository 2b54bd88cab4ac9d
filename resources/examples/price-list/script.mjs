// Reads the letter and the list, then makes the one edit that follows from them.
export const paceMs = 600

const LIST = 'prices/winter.csv'

export default function reply({ history }) {
  const [letter, list, edit] = history
  if (!letter)
    return { thinking: 'The letter has the new prices.', calls: [['read_file', { path: 'letter.txt' }]] }
  if (!list) return { calls: [['read_file', { path: LIST }]] }
  if (edit)
    return {
      text: edit.isError
        ? `The list is unchanged. ${edit.text}`
        : `I put the new oyster prices into \`${LIST}\`.`,
    }

  const old = list.text.match(/^oysters,.*$/gm)?.join('\n') ?? ''
  const updated = old.replace(/^(oysters,(\w+),\w+),.*$/gm, (row, start, kind) => {
    const price = new RegExp(`oysters, ${kind}: ([\\d.]+)`).exec(letter.text)?.[1]
    return price ? `${start},${price}` : row
  })
  if (updated === old) return { text: 'The list already has the prices in the letter.' }
  return {
    thinking: 'Only the oyster rows differ from the letter.',
    calls: [['edit_file', { path: LIST, old, new: updated }]],
  }
}
