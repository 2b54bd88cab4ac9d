export const RUN_KEYS: { keys: string; does: string }[] = [
  { keys: '← →', does: 'Previous or next step' },
  { keys: 'P', does: 'Play or pause' },
  { keys: 'L', does: 'Back to live' },
  { keys: 'F', does: 'Next flag' },
  { keys: 'M', does: 'Mark this step’s flags as seen' },
  { keys: 'S', does: 'Spot check the finished items' },
]
