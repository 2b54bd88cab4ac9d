import { useEffect, useState } from 'react'
import { messageOf } from '../../shared/text/errors.ts'
import type { Picture as PictureRef } from '../../shared/log/messages.ts'
import { call } from '../data/api.ts'
import type { Loaded } from '../data/store.ts'
import { useIsSaved } from '../sharing/saved.ts'
import type { CallRecord } from './transcript/transcript.ts'
import { subjectOf } from '../../shared/log/tool-traits.ts'

const MOST_CACHED = 60
const MOST_THUMBNAILS = 4

/** Least recently used first. */
const cache = new Map<string, Promise<string>>()

function fetchPicture(hash: string): Promise<string> {
  const picture = cache.get(hash) ?? call('picture', { hash })
  cache.delete(hash)
  cache.set(hash, picture)
  const [oldest] = cache.keys()
  if (oldest && cache.size > MOST_CACHED) cache.delete(oldest)
  return picture
}

function Picture({ hash, alt }: { hash: string; alt: string }) {
  const [{ value, error }, setLoaded] = useState<Loaded<string>>({})
  useEffect(() => {
    fetchPicture(hash).then(
      (source) => setLoaded({ value: source }),
      (failure: unknown) => {
        cache.delete(hash)
        setLoaded({ error: messageOf(failure) })
      },
    )
  }, [hash])
  if (error) return <p className="muted">The picture could not be loaded: {error}</p>
  return value && <img src={value} alt={alt} />
}

interface PictureListProps {
  pictures: PictureRef[]
  subject: string
  size: 'thumbnail' | 'full'
}

/** They are fetched only once they are on the page. */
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
