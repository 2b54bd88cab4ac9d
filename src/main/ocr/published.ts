// The weights that Nightdesk downloads: PaddlePaddle's own ONNX exports of PP-OCRv6, under Apache 2.0.
export interface HubFile {
  /** After the hub's address. It names a commit, so it never changes. */
  path: string
  bytes: number
  sha256: string
}

/** By the name that each gets here. A list of keys is taken from its recogniser's settings. */
export type Release = Record<string, HubFile>

const DETECTOR = 'PaddlePaddle/PP-OCRv6_tiny_det_onnx/resolve/2ba1506c0380b8f0b03dd142459aac66d4421f6c'
const QUICK = 'PaddlePaddle/PP-OCRv6_tiny_rec_onnx/resolve/2612ab37152ae0a677521bae4e1e3d4fb4cf7c30'
const CAREFUL = 'PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/b8f84f0b80c529de40b4fbb3544b84fa7233a513'

export const PUBLISHED: Release = {
  'det.onnx': {
    path: `${DETECTOR}/inference.onnx`,
    bytes: 1_780_590,
    sha256: '193bab7a04fca699a6c82e6abb5b81bdb28177f0abd4062552b04908dafb19f8',
  },
  'rec.onnx': {
    path: `${QUICK}/inference.onnx`,
    bytes: 4_462_639,
    sha256: '9ef676d6ed3c88256a2d92c640c44f25b0c40947e111b14b8be8f594091563e6',
  },
  'keys.txt': {
    path: `${QUICK}/inference.yml`,
    bytes: 55_571,
    sha256: '66170210bad538e83fff3c4a3867e547d6bf20b50d64b20347c4b913f3034ea1',
  },
  'rec2.onnx': {
    path: `${CAREFUL}/inference.onnx`,
    bytes: 21_159_378,
    sha256: '5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634',
  },
  'keys2.txt': {
    path: `${CAREFUL}/inference.yml`,
    bytes: 150_579,
    sha256: 'ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1',
  },
}

export const bytesOf = (release: Release): number =>
  Object.values(release).reduce((sum, { bytes }) => sum + bytes, 0)

/** HF_ENDPOINT is how every client of the hub is pointed at a mirror. */
export const hubAddress = (): string =>
  process.env.HF_ENDPOINT?.trim().replace(/\/+$/, '') || 'https://huggingface.co'
