// Which files the check on invented values applies to. In source code, new numbers are the job.
import { nameOf } from '../../shared/task/checks.ts'

const DATA =
  /\.(csv|tsv|psv|tab|json|jsonl|ndjson|geojson|ya?ml|xml|txt|text|md|dat|ics|vcf|qif|ofx|ledger|journal)$/i
const CODE =
  /\.([cm]?[jt]sx?|py|pyi|rb|go|rs|java|kts?|swift|c|h|cc|cpp|hpp|cs|php|pl|lua|r|scala|dart|exs?|hs|\w{0,2}sh|ps1|bat|sql|s?css|less|html?|vue|svelte|ipynb|toml|ini|cfg|gradle|tf|lock)$/i
const PROJECT_FILE =
  /^(\..*|package(-lock)?\.json|[tj]sconfig.*\.json|composer\.json|deno\.json|pnpm-.*\.yaml|(docker-)?compose.*\.ya?ml|pom\.xml|requirements.*\.txt|cmakelists\.txt|(readme|changelog|agents|claude)\.md)$/i

export const isCode = (path: string): boolean =>
  CODE.test(path) || PROJECT_FILE.test(nameOf(path)) || /(^|\/)\.\w+\//.test(path)
export const isData = (path: string): boolean => DATA.test(path) && !isCode(path)
export const isCsv = (path: string): boolean => /\.csv$/i.test(path)
export const isTable = (path: string): boolean => /\.([ctp]sv|tab|jsonl|ndjson|xls[xm])$/i.test(path)
