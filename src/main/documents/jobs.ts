// What the decoding process can be asked to do. A job's code is in decoder.worker.ts, so the host never loads it.
import { gridSchema } from '../../shared/text/grid.ts'
import {
  compareRequestSchema,
  decodedSchema,
  drawnPageSchema,
  drawRequestSchema,
  pagesRequestSchema,
  requestSchema,
  takenPagesSchema,
  wholeTextRequestSchema,
  wholeTextSchema,
} from './messages.ts'
import { editedSchema, editSchema, listsRequestSchema, listsSchema } from './sheet-edit/messages.ts'

export const JOBS = {
  read: { verb: 'read', request: requestSchema, reply: decodedSchema },
  search: { verb: 'search', request: wholeTextRequestSchema, reply: wholeTextSchema },
  compare: { verb: 'compare', request: compareRequestSchema, reply: gridSchema },
  lists: { verb: 'read', request: listsRequestSchema, reply: listsSchema },
  editSheet: { verb: 'edit', request: editSchema, reply: editedSchema },
  takePages: { verb: 'take pages from', request: pagesRequestSchema, reply: takenPagesSchema },
  draw: { verb: 'show', request: drawRequestSchema, reply: drawnPageSchema },
}
