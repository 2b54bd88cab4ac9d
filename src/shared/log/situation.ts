// The harness's own figures, such as a limit, are no source for a value. These marks find them again in a log.
export const SITUATION_TAG = 'situation'
export const DATE_LEAD = 'Today is '
export const DATE_TOPIC = 'date '
/** This notice alone quotes something that was found. */
export const BASELINE_TOPIC = 'baseline'
