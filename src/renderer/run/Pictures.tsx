import { useQuery } from '@tanstack/react-query'
import type { Picture as PictureRef } from '../../shared/log/messages.ts'
import { subjectOf } from '../../shared/log/tool-traits.ts'
import { call } from '../data/api.ts'
import { useIsSaved } from '../sharing/saved.ts'
import type { CallRecord } from './transcript/transcript.ts'

/** Long enough to scroll or step back, and short enough that a long run does not fill the memory. */
const KEPT_MS = 20_000
const MOST_THUMBNAILS = 4

function Picture({ hash, alt }: { hash: string; alt: string }) {
  const { data, error } = useQuery({
    queryKey: ['picture', hash],
    queryFn: () => call('picture', { hash }),
    staleTime: Infinity,
    gcTime: KEPT_MS,
  })
  if (error) return <p className="muted">The picture could not be loaded: {error.message}</p>
  return data && <img src={data} alt={alt} />
}

interface PictureListProps {
  pictures: PictureRef[]
  subject: string
  size: 'thumbnail' | 'full'
}

/** They are fetched only once they are on the screen. */
export function PictureList({ pictures, subject, size }: PictureListProps) {
  const isSaved = useIsSaved()
  if (pictures.length === 0) return null
  if (isSaved) return <p className="muted">The model was shown a picture. Pictures are not in the log.</p>
  return (
    <div className="pictures" data-size={size}>
      {pictures.slice(0, size === 'thumbnail' ? MOST_THUMBNAILS : undefined).map(({ hash }, index) => (
        <Picture key={`${index} ${hash}`} hash={hash} alt={`Picture ${index + 1} of ${subject}`} />
      ))}
    </div>
  )
}

/** The pictures in a call's result. */
export function Pictures({ of: { use, result }, size }: { of: CallRecord; size: PictureListProps['size'] }) {
  return <PictureList pictures={result?.pictures ?? []} subject={subjectOf(use)} size={size} />
}
