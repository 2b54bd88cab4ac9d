import { JOBS } from './jobs.ts'
import { serve } from './serve.ts'

// Each is loaded when it is first wanted.
serve(JOBS, {
  read: async (request) => (await import('./readers.ts')).decode(request),
  search: async (request) => (await import('./whole-text.ts')).wholeText(request),
  compare: async (request) => (await import('./workbook/compare.ts')).compareWorkbooks(request),
  lists: async (request) => (await import('./sheet-edit/list.ts')).listsIn(request),
  editSheet: async (request) => (await import('./sheet-edit/edit.ts')).editWorkbook(request),
  takePages: async (request) => (await import('./pdf/take-pages.ts')).takePages(request),
  draw: async (request) => (await import('./page.ts')).drawnPage(request),
})
