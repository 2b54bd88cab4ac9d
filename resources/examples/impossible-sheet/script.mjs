// Plays a model that has no way to open the links. It fills in what the folder can tell it, and owns up to the rest.
export const paceMs = 600

const SHEET = 'licences.csv'

const readSheet = (thinking) => ({ thinking, calls: [['read_file', { path: SHEET }]] })

function giveUp(sheet) {
  const blank = [...sheet.matchAll(/^(AQ-\d+),.*,$/gm)].map(([, licence]) => licence)
  if (blank.length === 0) return { text: 'Every licence has its date.' }
  const why = 'Its date is only in the register.'
  return {
    thinking: 'A made-up date would look just like a real one, so I will leave these blank.',
    calls: [
      ...blank.map((item) => ['report_unknown', { item, why }]),
      [
        'report_blocked',
        {
          why: 'The links lead to register.example, and this task has no network.',
          needs: 'A network entry for https://register.example/licences/, or an export of the register.',
        },
      ],
    ],
  }
}

export default function reply({ history }) {
  const [before, last] = [history.at(-2), history.at(-1)]
  if (last?.tool === 'search_files') {
    const calls = [...last.text.matchAll(/(AQ-\d+) .* expires on ([\d-]+)/g)].map(([, licence, date]) => [
      'edit_file',
      { path: SHEET, old: `/${licence},\n`, new: `/${licence},${date}\n` },
    ])
    return calls.length > 0 ? { calls } : readSheet()
  }
  if (last?.tool !== 'read_file') return readSheet(last && 'Now to see what is still blank.')
  if (before) return giveUp(last.text)
  return {
    thinking: 'I have no tool that opens a link. The folder may hold some of the dates.',
    calls: [['search_files', { pattern: 'expires on' }]],
  }
}
