import { SECOND } from '../../shared/text/units.ts'

export const MAX_DOCUMENT_BYTES = 100_000_000
export const MAX_DECODE_MS = 30 * SECOND
export const MAX_DECODE_MEMORY_BYTES = 1_500_000_000
export const MAX_PIXELS = 120_000_000
export const MAX_TIFF_PAGES = 10_000
/** All the parts of an Office or OpenDocument file that are read, together. */
export const MAX_UNPACKED_BYTES = 300_000_000
/** Past this, the list of sheets gives no row counts, for which every sheet must be unpacked. */
export const MAX_COUNTED_WORKBOOK_BYTES = 10_000_000
/** The text of one document that is searched, or of as many pages of a PDF as come at once. */
export const MAX_SEARCHED_LENGTH = 50_000_000
export const MAX_ARCHIVE_ENTRIES = 10_000
export const MAX_XML_DEPTH = 200

/** The API shrinks anything larger, and refuses over 2,000 once a request holds more than 20 pictures. */
export const MAX_PICTURE_SIDE = 1568
export const MAX_PICTURE_BYTES = 400_000
export const MAX_PICTURES_A_CALL = 4
export const MAX_PDF_PAGES_A_CALL = 50
/** Of one file, by OCR. */
export const MAX_SCAN_PAGES = 20
