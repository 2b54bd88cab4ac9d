import { Page } from '../components/Page.tsx'

export function ReportScreen() {
  return <Page title="Morning report" />
}
