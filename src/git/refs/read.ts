// Reads refs straight from their files: the hot paths cannot afford a process or a library load.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { errorCode, isAbsence } from '../../system/errors.js'
import { readIfPresent, readText, stampOf } from '../../system/stamp.js'
import type { Location } from '../repository/discovery.js'

export interface Head {
  /** Such as `refs/heads/main`; null when detached. */
  ref: string | null
  /** Null before the first commit. */
  commit: string | null
}

const SYMBOLIC = 'ref: '
const MOST_SYMBOLIC_HOPS = 5

export function readHead(location: Location): Head {
  const head = readText(`${location.gitDir}/HEAD`)?.trim() ?? ''
  if (!head.startsWith(SYMBOLIC)) return { ref: null, commit: head || null }
  const ref = head.slice(SYMBOLIC.length)
  return { ref, commit: readRef(location, ref) }
}

/** The object that a full ref name points to, or null. */
export function readRef({ commonDir }: Location, name: string): string | null {
  for (let hops = 0; hops < MOST_SYMBOLIC_HOPS; hops++) {
    const value = readLooseRef(commonDir, name) ?? readPackedRef(commonDir, name)
    if (!value?.startsWith(SYMBOLIC)) return value || null
    name = value.slice(SYMBOLIC.length)
  }
  return null
}

export function readLooseRef(commonDir: string, name: string): string | undefined {
  const file = `${commonDir}/${name}`
  try {
    // A packed ref has no file, and asking first spares the cost of an exception.
    return statSync(file, { throwIfNoEntry: false }) && readText(file)?.trim()
  } catch (error) {
    if (isAbsence(error) || errorCode(error) === 'EISDIR') return undefined
    throw error
  }
}

let packed = { stamp: '', bytes: Buffer.alloc(0) as Buffer }

export function readPackedRef(commonDir: string, name: string): string | undefined {
  const file = join(commonDir, 'packed-refs')
  const stamp = file + stampOf(file)
  if (packed.stamp !== stamp) packed = { stamp, bytes: readIfPresent(file) ?? Buffer.alloc(0) }
  const end = packed.bytes.indexOf(` ${name}\n`)
  return end < 0 ? undefined : packed.bytes.toString('latin1', end - 40, end)
}
