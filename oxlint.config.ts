import { readdirSync } from 'node:fs'
import { type OxlintOverride, defineConfig } from 'oxlint'

/** The folders of src/main. Each may import only from the lines below its own. */
const LAYERS = [
  ['cli', 'desktop', 'library'],
  ['server'],
  ['api'],
  ['service'],
  ['evals'],
  ['runs'],
  ['maintenance', 'branches'],
  ['review', 'preview'],
  ['tasks'],
  ['paging'],
  ['mcp', 'guests'],
  ['tools'],
  ['models', 'checks', 'evidence'],
  ['fields'],
  ['ocr'],
  ['network', 'documents'],
  ['snapshots', 'sandbox'],
  ['store', 'config'],
  ['workspace'],
  ['engine'],
  ['guards', 'redaction'],
]
const FOLDERS = LAYERS.flat()
const WAYS_IN = ['cli', 'desktop', 'library', 'server']
/** The command line writes files of its own, such as an export. */
const OPEN_TO_WAYS_IN = ['server', 'api', 'workspace']

const unplaced = readdirSync(new URL('src/main', import.meta.url)).filter(
  (name) => !name.endsWith('.ts') && !FOLDERS.includes(name),
)
if (unplaced.length > 0) throw new Error(`Give src/main/${unplaced[0]} its place in LAYERS.`)

const NO_ELECTRON = {
  group: ['electron', 'electron/*'],
  message: 'Only desktop/ and preload/ import electron.',
}
const NO_NODE = { group: ['node:*', 'node:*/*'], message: 'This layer does not run on Node.' }
const NO_IO = {
  regex:
    '^(node:(fs|child_process|cluster|dgram|dns|http|http2|https|net|os|process|readline|sqlite|tls|worker_threads)(/.*)?|better-sqlite3|@napi-rs/.*)$',
  message: 'The engine does no I/O of its own: it is handed ports.',
}
const OWN_RULES: Record<string, object[]> = {
  desktop: [],
  engine: [NO_ELECTRON, NO_IO],
  guards: [NO_ELECTRON, NO_NODE],
}

function restricted(files: string, folders: string[], others: object[]): OxlintOverride {
  const upwards = {
    regex: `^(\\.\\./)+(${folders.join('|')})/`,
    message: 'Imports run down the layers in oxlint.config.ts, and a way in goes through api/.',
  }
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns: [upwards, ...others] }] } }
}

const layering = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const below = LAYERS.slice(depth + 1).flat()
    const allowed = WAYS_IN.includes(folder)
      ? below.filter((other) => OPEN_TO_WAYS_IN.includes(other))
      : below
    const closed = FOLDERS.filter((other) => other !== folder && !allowed.includes(other))
    const sides = ['renderer', 'preload']
    return restricted(`src/main/${folder}/**`, [...closed, ...sides], OWN_RULES[folder] ?? [NO_ELECTRON])
  }),
)

export default defineConfig({
  plugins: ['eslint', 'typescript', 'unicorn', 'oxc', 'import', 'react', 'jsx-a11y'],
  options: { typeAware: true },
  categories: { correctness: 'error', suspicious: 'error' },
  ignorePatterns: ['resources/examples/*/folder/**', 'test/fixtures/**'],
  rules: {
    'no-empty': 'error',
    'import/no-cycle': 'error',
    'import/no-unassigned-import': [
      'error',
      { allow: ['**/*.css', '@fontsource-variable/*', '**/setup/environment.ts'] },
    ],
    'react/react-in-jsx-scope': 'off',
    'react/rules-of-hooks': 'error',
    'react/exhaustive-deps': 'error',
    'react/no-danger': 'error',
    'typescript/consistent-return': 'off',
    'typescript/no-explicit-any': 'error',
    'typescript/no-misused-promises': 'error',
    'typescript/no-unsafe-argument': 'error',
    'typescript/no-unsafe-assignment': 'error',
    'typescript/no-unsafe-call': 'error',
    'typescript/no-unsafe-member-access': 'error',
    'typescript/no-unsafe-return': 'error',
    'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    'unicorn/prefer-node-protocol': 'error',
    'unicorn/consistent-function-scoping': 'off',
    'unicorn/require-post-message-target-origin': 'off',
    'no-restricted-imports': ['error', { patterns: [NO_ELECTRON] }],
  },
  overrides: [
    ...layering,
    restricted('src/shared/**', ['main', 'renderer', 'preload'], [NO_ELECTRON, NO_NODE]),
    restricted('src/preload/**', ['main', 'renderer'], [NO_NODE]),
    restricted('src/renderer/**', ['main', 'preload'], [NO_ELECTRON, NO_NODE]),
    {
      files: ['test/**', 'resources/**'],
      rules: {
        'typescript/no-unsafe-argument': 'off',
        'typescript/no-unsafe-assignment': 'off',
        'typescript/no-unsafe-call': 'off',
        'typescript/no-unsafe-member-access': 'off',
        'typescript/no-unsafe-return': 'off',
        'typescript/no-unsafe-type-assertion': 'off',
        'no-empty-pattern': 'off',
        'react/rules-of-hooks': 'off',
      },
    },
  ],
})
