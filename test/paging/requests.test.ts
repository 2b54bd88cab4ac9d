import { describe, expect, test } from 'vitest'
import { resolveTopic } from '../../src/main/paging/ntfy.ts'
import { requestMessages } from '../../src/main/paging/phone-wording.ts'
import { RequestPacing } from '../../src/main/paging/request-pacing.ts'
import { MINUTE } from '../../src/shared/text/units.ts'
import { labelsOf } from '../support/ntfy.ts'
import { times } from '../support/scene.ts'

function shown(text, { question, replies = 'https://ann:s3cret@ntfy.example/answers' } = {}) {
  const request = {
    id: 'a1',
    run: 'r1',
    runName: 'task',
    folder: '/prices',
    preview: { title: 'Run a command', text },
    question,
  }
  return requestMessages(request, 0, resolveTopic(replies, 'replies')).messages[0]
}

describe('what a phone shows', () => {
  test('is the exact action, with what is invisible spelt out', () => {
    const page = shown('printf "a\\n"  {{.x}} *b*\u202E\nrm x ')
    expect(page.message).toBe('Run a command\nprintf "a\\n"  {{.x}} *b*⟨U+202E⟩\nrm x⟨U+0020⟩')
    expect(labelsOf(page)).toEqual(['Approve', 'Deny'])
  })

  test.each([
    ['characters', 'x'.repeat(501)],
    ['lines', `ls${'\n'.repeat(20)}rm x`],
    ['escaped bytes', '&'.repeat(300)],
    ['wide characters', '語'.repeat(450)],
    ['invisible characters', '\u200B'.repeat(100)],
  ])('has no Approve with too many %s', (_kind, text) => {
    const page = shown(text)
    expect(labelsOf(page)).toEqual(['Deny'])
    expect(page.message).toMatch(/^Too long to show whole/)
  })

  test('numbers choices that a button cannot hold, and offers none that is cut off', () => {
    const choices = ['A', 'B'].map((end) => `${'The same long start '.repeat(2)}${end}`)
    const page = shown('', { question: { text: 'Which?', choices } })
    expect(labelsOf(page).map((label) => label.slice(0, 2))).toEqual(['1.', '2.'])
    expect(page.message).toContain(`2. ${choices[1]}`)
    expect(labelsOf(shown('', { question: { text: '語'.repeat(1000), choices } }))).toEqual(['Decline'])
  })

  test('carries no login but the one set aside for buttons', () => {
    const replies = 'https://ann:s3cret@ntfy.example/sub/answers?auth=s3cret&button=tk_press'
    const page = shown('ls', { replies })
    expect(JSON.stringify(page)).not.toContain('s3cret')
    expect(page.actions[0]).toMatchObject({
      url: 'https://ntfy.example/sub/answers',
      headers: { Authorization: 'Bearer tk_press' },
    })
  })
})

describe('pacing', () => {
  function pagesAt(pacing, waiting, now) {
    const paged = []
    for (let id; typeof (id = pacing.next(waiting, now)) === 'string'; paged.push(id))
      pacing.paged(id, waiting, now)
    return paged
  }

  test('of 200 requests ten are paged, and one more for each that the phone decides', () => {
    const pacing = new RequestPacing()
    const waiting = times(200, String)
    expect(pagesAt(pacing, waiting, 0)).toEqual(times(10, String))
    expect(pagesAt(pacing, waiting, 600 * MINUTE)).toEqual([])
    pacing.decided('1', { approved: true, by: 'phone' })
    expect(pagesAt(pacing, waiting.slice(1), 600 * MINUTE)).toEqual(['11'])
  })

  test('a request beyond the ten is told of within a minute', () => {
    const pacing = new RequestPacing()
    pagesAt(pacing, times(10, String), 0)
    expect(pacing.next(times(11, String), 0)).toBe(MINUTE)
    expect(pagesAt(pacing, times(11, String), MINUTE)).toEqual(['11'])
  })

  test('a person who decides one after another at the desk is not paged for each', () => {
    const pacing = new RequestPacing()
    const paged = times(50, (n) => pagesAt(pacing, [String(n)], n * 1000))
    expect(paged.flat()).toHaveLength(10)
  })
})
