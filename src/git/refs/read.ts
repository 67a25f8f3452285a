// Reads refs. Where they are files it reads those, since the hot paths cannot afford a process.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { errorCode, isAbsence } from '../../system/errors.js'
import { readIfPresent, readText, statStamp } from '../../system/read-file.js'
import { askAboutRefs, keepsRefsInFiles, type RefsLocation } from '../repository/ref-storage.js'

export interface Head {
  /** Such as `refs/heads/main`; null when detached. */
  ref: string | null
  /** Null before the first commit. */
  commit: string | null
}

const SYMBOLIC = 'ref: '
const MAX_SYMBOLIC_HOPS = 5

export function readHead(location: RefsLocation): Head {
  const head = keepsRefsInFiles(location)
    ? readLooseRef(location.gitDir, 'HEAD')
    : headByGit(location)
  if (!head?.startsWith(SYMBOLIC)) return { ref: null, commit: head || null }
  const ref = head.slice(SYMBOLIC.length)
  return { ref, commit: readRef(location, ref) }
}

/** What the file HEAD would hold, if refs were files. */
function headByGit(location: RefsLocation): string {
  const ref = askAboutRefs(location, ['symbolic-ref', '-q', 'HEAD'])
  return ref ? SYMBOLIC + ref : askAboutRefs(location, ['rev-parse', '--quiet', '--verify', 'HEAD'])
}

/** The object that a full ref name points to, or null. */
export function readRef(location: RefsLocation, name: string): string | null {
  if (!keepsRefsInFiles(location)) {
    // Unlike `rev-parse`, this takes no `main~1` for a ref. It lists the refs below `name` too.
    const args = ['for-each-ref', '--count=1', '--format=%(objectname) %(refname)', '--', name]
    const [oid, found] = askAboutRefs(location, args).split(' ')
    return found === name ? oid! : null
  }
  const { commonDir } = location
  for (let hops = 0; hops < MAX_SYMBOLIC_HOPS; hops++) {
    const value = readLooseRef(commonDir, name) ?? readPackedRef(commonDir, name)
    if (!value?.startsWith(SYMBOLIC)) return value || null
    name = value.slice(SYMBOLIC.length)
  }
  return null
}

export function readLooseRef(folder: string, name: string): string | undefined {
  const file = `${folder}/${name}`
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
  const stamp = file + statStamp(file)
  if (packed.stamp !== stamp) packed = { stamp, bytes: readIfPresent(file) ?? Buffer.alloc(0) }
  const end = packed.bytes.indexOf(` ${name}\n`)
  return end < 0
    ? undefined
    : packed.bytes.toString('latin1', packed.bytes.lastIndexOf('\n', end) + 1, end)
}
