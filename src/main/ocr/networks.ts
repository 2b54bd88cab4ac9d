// PP-OCR's two networks. They run as WebAssembly: the native runtime fetches GPU libraries while it is
// installed, reports its use to its makers, and has no build for Intel Macs.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { env, InferenceSession, Tensor } from 'onnxruntime-web'
import { messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { Unreadable } from '../documents/messages.ts'
import type { Grey } from './grey.ts'
import { DETECTOR, type Recogniser } from './weight-files.ts'

export const LINE_HEIGHT = 48

export interface Networks {
  /** For each pixel, how likely it is to be in the middle of a line. Both sides are multiples of 32. */
  detect(picture: Grey): Promise<Float32Array>
  /** For each step along a line, how likely each of the `characters` is. */
  recognise(line: Grey): Promise<Float32Array>
  /** The first is no character. */
  characters: string[]
}

/** The mean and the spread of each colour that a network was trained on. */
type Colours = [number, number][]
const OF_DETECTOR: Colours = [
  [0.485, 0.229],
  [0.456, 0.224],
  [0.406, 0.225],
]
const OF_RECOGNISER: Colours = OF_DETECTOR.map(() => [0.5, 0.5])

// More threads would finish sooner, but take more CPU in all, from a machine that has other work.
env.wasm.numThreads = 1

export async function loadNetworks(folder: string, files: Recogniser): Promise<Networks> {
  const blank = { data: new Uint8Array(64 * 64), width: 64, height: 64 }
  const detector = await open(folder, DETECTOR, OF_DETECTOR, blank, 4)
  const recogniser = await open(folder, files.network, OF_RECOGNISER, { ...blank, height: LINE_HEIGHT }, 3)
  const keys = await readFile(path.join(folder, files.keys), 'utf8')
  return {
    detect: detector.run,
    recognise: recogniser.run,
    characters: charactersOf(keys, recogniser.lastDimension, files),
  }
}

/** A list that is out by one would turn every digit into its neighbour, so its length must fit exactly. */
function charactersOf(keys: string, classes: number, files: Recogniser): string[] {
  const listed = keys
    .replace(/^\ufeff/, '')
    .replace(/[\r\n]+$/, '')
    .split(/\r\n?|\n/)
  // Some lists end with the space that the network adds after them.
  if (listed.at(-1) === ' ') listed.pop()
  if (listed.length + 2 === classes) return ['', ...listed, ' ']
  throw new Unreadable(
    `${files.keys} lists ${listed.length} characters, and ${files.network} was made for ${classes - 2}. Use the list that came with it`,
  )
}

async function open(folder: string, file: string, colours: Colours, trial: Grey, dimensions: number) {
  try {
    const session = await InferenceSession.create(await readFile(path.join(folder, file)))
    const answer = async (picture: Grey) => {
      const outputs = await session.run({ [session.inputNames[0]!]: tensorOf(picture, colours) })
      const { data, dims } = Object.values(outputs)[0]!
      if (!(data instanceof Float32Array) || dims.length !== dimensions)
        throw new Error('it does another job')
      return { data, dims }
    }
    const { dims } = await answer(trial)
    return { run: async (picture: Grey) => (await answer(picture)).data, lastDimension: dims.at(-1)! }
  } catch (error) {
    const detail = clip(messageOf(error).replaceAll(/\s+/g, ' '), 160)
    throw new Unreadable(`${file} is damaged, or is not PP-OCR's (${detail})`)
  }
}

function tensorOf({ data, width, height }: Grey, colours: Colours): Tensor {
  const size = width * height
  const values = new Float32Array(3 * size)
  for (const [plane, [mean, spread]] of colours.entries())
    for (let at = 0; at < size; at++) values[plane * size + at] = (data[at]! / 255 - mean) / spread
  return new Tensor('float32', values, [1, 3, height, width])
}
