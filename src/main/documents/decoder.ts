import { JobProcess, type Caps } from './job-process.ts'
import { JOBS } from './jobs.ts'
import { MAX_DECODE_MEMORY_BYTES, MAX_DECODE_MS } from './limits.ts'
import { workerBeside } from '../package-paths.ts'

const WORKER = workerBeside(import.meta.filename, 'decoder')

export const decoderWith = (caps: Caps) => new JobProcess(WORKER, JOBS, caps)

export const decoder = decoderWith({ timeMs: MAX_DECODE_MS, memoryBytes: MAX_DECODE_MEMORY_BYTES })
