import { CalendarClock, History, Inbox, LayoutDashboard, Plus, Settings, Sunrise } from 'lucide-react'

export const PLACES = [
  { screen: '', label: 'Desk', Icon: LayoutDashboard },
  { screen: 'approvals', label: 'Approvals', Icon: Inbox },
  { screen: 'report', label: 'Report', Icon: Sunrise },
  { screen: 'runs', label: 'Runs', Icon: History },
  { screen: 'tasks', label: 'Tasks', Icon: CalendarClock },
  { screen: 'new', label: 'New run', Icon: Plus },
  { screen: 'settings', label: 'Settings', Icon: Settings },
]
