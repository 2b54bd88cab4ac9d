/** The console's screens, in the order of the sidebar and the Go menu. G and then `letter` opens one. */
export const SCREENS = [
  { screen: '', label: 'Desk', letter: 'D' },
  { screen: 'approvals', label: 'Approvals', letter: 'A' },
  { screen: 'report', label: 'Report', letter: 'M' },
  { screen: 'runs', label: 'Runs', letter: 'R' },
  { screen: 'tasks', label: 'Tasks', letter: 'T' },
  { screen: 'new', label: 'New run', letter: 'N' },
  { screen: 'evals', label: 'Evals', letter: 'E' },
  { screen: 'settings', label: 'Settings', letter: 'S' },
] as const
