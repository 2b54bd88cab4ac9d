import type { Figure, Unit } from './measure.ts'

const NUMBER = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 })

function amount(value: number, unit: Unit): string {
  if (unit === 'count') return value.toLocaleString('en')
  return `${NUMBER.format(value)}${unit === '%' ? '' : ' '}${unit}`
}

export function verdictOf({ value, baseline, target }: Figure): 'met' | 'missed' | 'not measured' {
  const { under = Infinity, atMost = Infinity, ratio } = target
  if (!(value < under && value <= atMost)) return 'missed'
  if (ratio === undefined) return 'met'
  if (!baseline || 'missing' in baseline) return 'not measured'
  return value <= ratio * baseline.value ? 'met' : 'missed'
}

function cellsOf(figure: Figure): string[] {
  const { name, value, unit, baseline, target } = figure
  const bounds = [
    target.under !== undefined && `under ${amount(target.under, unit)}`,
    target.atMost !== undefined && `at most ${amount(target.atMost, unit)}`,
    target.ratio !== undefined && `at most ${target.ratio}×`,
  ]
  const verdict = verdictOf(figure)
  return [
    name,
    amount(value, unit),
    baseline
      ? `${baseline.name}: ${'value' in baseline ? amount(baseline.value, unit) : baseline.missing}`
      : '',
    baseline && 'value' in baseline ? `${(value / baseline.value).toFixed(2)}×` : '',
    bounds.filter(Boolean).join(', '),
    bounds.some(Boolean) ? verdict.replace('missed', '**missed**') : '',
  ]
}

/** Markdown, padded so that it also reads in a terminal. */
export function tableOf(figures: Figure[]): string {
  const head = ['Measure', 'Nightdesk', 'Baseline', 'Ratio', 'Target', 'Result']
  const rows = figures.map(cellsOf)
  const widths = head.map((title, i) => Math.max(title.length, ...rows.map((row) => row[i]?.length ?? 0)))
  return [head, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join(' | ')} |`)
    .join('\n')
}
