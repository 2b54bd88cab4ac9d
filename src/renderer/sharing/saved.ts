import { createContext, use } from 'react'

/** Whether the run on show is a saved log, which has no snapshots and no folder to act on. */
export const IsSaved = createContext(false)

export const useIsSaved = (): boolean => use(IsSaved)
