// What a command check runs is out of the agent's reach, or passing it would prove nothing.

const TESTS = [
  '{test,tests,__tests__,__snapshots__,__mocks__,spec,specs,testdata}',
  '*.{test,spec}.*',
  '{test,tests}.{js,mjs,cjs,ts,py,sh}',
  'test[_-]*.{py,js,mjs,cjs,ts,rb,sh,c,cpp}',
  '*[_-]{test,spec}.{py,js,mjs,cjs,ts,go,rb,sh,exs,c,cc,cpp}',
]
const RUNNERS = [
  '{package.json,.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml,deno.json,deno.jsonc}',
  '{jest,vitest,vite,playwright,cypress,karma,ava,babel}.{config,setup,workspace,conf}.*',
  '{.mocharc*,.babelrc*,.taprc,.nycrc*,.c8rc*}',
  '{Makefile,GNUmakefile,justfile,Taskfile.yml,Rakefile,.rspec,CMakeLists.txt}',
  '{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,setup.cfg,pyproject.toml}',
  // Python looks in the folder first, so these would stand in for the runner itself.
  '{sitecustomize,usercustomize,pytest,_pytest,unittest,doctest}{,.py,.pyc}',
  '{Cargo.toml,.cargo,go.mod,pom.xml,build.gradle,build.gradle.kts,gradlew,mvnw,phpunit.xml*}',
]
const DEPENDENCIES = ['{node_modules,.venv,venv}']

/** A runner loads these by itself, so a new one changes what the existing tests do. */
const SELF_LOADING = ['__mocks__', 'test/mocha.opts']

export const anywhere = (globs: string[]): string[] => globs.map((glob) => `**/${glob}`)

export const GUARDED_BY_CHECKS = anywhere([...TESTS, ...RUNNERS, ...DEPENDENCIES])
export const TEST_FILES = anywhere(TESTS)
/** What `add_tests` does not let the agent add. */
export const TEST_MACHINERY = anywhere([...SELF_LOADING, ...RUNNERS, ...DEPENDENCIES])
export const CACHES = ['**/node_modules/{.cache,.vite,.vite-temp,.tmp}', '**/{__pycache__,.pytest_cache}']
