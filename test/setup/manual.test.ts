import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'

const PAGES = ['README.md', ...fs.globSync('docs/*.md')]
const proseOf = (page) => fs.readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '')
const linksIn = (page) =>
  [
    ...proseOf(page)
      .replace(/`.*?`/g, '')
      .matchAll(/\]\((?!https?:)(.+?)\)/g),
  ].map(([, link]) => link)
const anchorsIn = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

test.each(PAGES)('every link in %s leads somewhere', (page) => {
  const broken = linksIn(page).filter((link) => {
    const [file, anchor] = link.split('#')
    const target = file ? path.join(path.dirname(page), file) : page
    return !fs.existsSync(target) || (anchor && !anchorsIn(target).includes(anchor))
  })
  expect(broken).toEqual([])
})

test('the README links every page', () => {
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(PAGES.slice(1)))
})
