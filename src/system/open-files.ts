// Which processes have which files open. Only those that this user may see are found.
import { readdirSync, readlinkSync, realpathSync } from 'node:fs'
import { isInside } from './folder.js'
import { ifVisible, procFile } from './process-state.js'
import { runProgram } from './run-program.js'

interface OpenPath {
  pid: number
  path: string
  /** The descriptor's number, where /proc gives it. */
  fd?: string
}

/** A server keeps this file open for as long as it lives. */
const SERVER_PID_FILE = /\/git-hop-\d+\/[\w-]+\.pid( \(deleted\))?$/

/**
 * Returns a way to ask which process has its working directory, or an open file, in some folder.
 * Our own servers do not count: what they keep open is only a cache.
 */
export async function findFolderUsers(): Promise<(folder: string) => number | undefined> {
  const open = await openPaths()
  const servers = open.filter(({ path }) => SERVER_PID_FILE.test(path)).map(({ pid }) => pid)
  return (folder) =>
    open.find(({ pid, path }) => isInside(path, folder) && !servers.includes(pid))?.pid
}

/** Linux says who holds a lock. Elsewhere, this is a process that has the file open. */
export async function findLockHolder(file: string): Promise<number | undefined> {
  const real = ifVisible(() => realpathSync.native(file))
  return (await openPaths()).find(
    ({ pid, path, fd }) => path === real && (!fd || /^lock:/m.test(procFile(pid, `fdinfo/${fd}`))),
  )?.pid
}

/** The processes that have any of these files open for writing. Only Linux says which do. */
export function findWriters(files: string[]): number[] {
  const isWriting = ({ pid, path, fd }: OpenPath): boolean =>
    files.includes(path) && /^flags:.*[12]$/m.test(procFile(pid, `fdinfo/${fd}`))
  return [
    ...new Set(
      fromProc()
        .filter(isWriting)
        .map(({ pid }) => pid),
    ),
  ]
}

async function openPaths(): Promise<OpenPath[]> {
  return process.platform === 'linux' ? fromProc() : fromLsof()
}

function fromProc(): OpenPath[] {
  const open: OpenPath[] = []
  for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
    const cwd = ifVisible(() => readlinkSync(`/proc/${pid}/cwd`))
    if (cwd === undefined) continue
    open.push({ pid, path: cwd })
    for (const fd of ifVisible(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      open.push({ pid, fd, path: ifVisible(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? '' })
    }
  }
  return open
}

async function fromLsof(): Promise<OpenPath[]> {
  const argv = ['/usr/sbin/lsof', '-nPw', '-F', 'pn', '-u', String(process.getuid?.())]
  const { stdout } = await runProgram({ argv, cwd: '/', env: process.env })
  let pid = 0
  return `${stdout}`.split('\n').flatMap((line) => {
    if (line.startsWith('p')) pid = Number(line.slice(1))
    return line.startsWith('n') ? [{ pid, path: line.slice(1) }] : []
  })
}
