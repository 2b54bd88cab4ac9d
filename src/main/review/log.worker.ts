import { MAX_OPENED_LOG_BYTES } from '../../shared/api/review.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { serve } from '../documents/serve.ts'
import { ToolFailure } from '../engine/tool.ts'
import { examineLog } from './examine-log.ts'
import { JOBS } from './log-job.ts'
import { readLogFile } from './saved-log.ts'

serve(JOBS, {
  async examine({ name, file }) {
    try {
      return examineLog(name, typeof file === 'string' ? readLogFile(file, MAX_OPENED_LOG_BYTES) : file)
    } catch (error) {
      throw error instanceof Refusal ? new ToolFailure(error.message) : error
    }
  },
})
