import { kindsIn } from '../../shared/task/file-kinds.ts'
import { Caution } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'

/** A pattern that ends in one of these takes no pictures and no scans. */
const TEXT_ONLY = /\.(txt|md|csv|tsv|json|ya?ml|xml|html?|eml|docx|xls[xm]|pptx|od[st]|[jt]sx?|py)$/i

/** Says so if the items, given as a pattern, may be pictures that nothing here can read. */
export function OcrNote({ files }: { files: string }) {
  const { value } = useCall('ocr', {}, { refetchOnWindowFocus: true })
  const endings = kindsIn(files)?.extensions.map((extension) => `.${extension}`) ?? [files]
  if (!value || value.state === 'ready' || endings.every((ending) => TEXT_ONLY.test(ending))) return null
  return (
    <>
      <Caution>Values from pictures and scanned PDFs will not be checked, because OCR is not ready.</Caution>
      <a href="#/settings">Set up OCR in Settings</a>
    </>
  )
}
