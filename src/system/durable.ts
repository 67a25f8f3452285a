import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname } from 'node:path'
import { isAbsence } from './errors.js'
import { systemCall } from './libc.js'

export const TEMPORARY_SUFFIX = '.hop-tmp'

export interface WriteOptions {
  mode?: number
  /** False for a cache, or when a synced log already holds the bytes. */
  sync?: boolean
}

/** Replaces a file atomically: readers and crashes see the old bytes or the new, never a mix. */
export function writeDurably(
  file: string,
  content: string | Uint8Array,
  { mode = 0o600, sync = true }: WriteOptions = {},
): void {
  const temporary = `${file}.${process.pid}${TEMPORARY_SUFFIX}`
  try {
    writeFileSync(temporary, content, { mode, flush: sync })
    renameSync(temporary, file)
  } catch (error) {
    rmSync(temporary, { force: true })
    throw error
  }
  if (sync) syncPath(dirname(file))
}

export function withOpen<T>(
  file: string | Buffer,
  flags: string | number,
  use: (fd: number) => T,
): T {
  const fd = openSync(file, flags, 0o600)
  try {
    return use(fd)
  } finally {
    closeSync(fd)
  }
}

/** Makes a file's bytes, or a directory's names, survive a power cut. */
export function syncPath(path: string | Buffer): void {
  withOpen(path, 'r', fsyncSync)
}

const syncfs = systemCall(process.platform === 'linux' ? 'int syncfs(int fd)' : 'int sync(int fd)')

/** Syncs the whole file system that holds `path`: cheaper than a sync for each of many files. */
export function syncFileSystem(path: string): void {
  withOpen(path, 'r', syncfs)
}

/** Syncs the paths concurrently, so that the file system can flush its journal once for all. */
export async function syncTogether(paths: readonly string[]): Promise<void> {
  const sync = async (path: string): Promise<void> => {
    const file = await open(path).catch((error: unknown) => {
      if (!isAbsence(error)) throw error
    })
    await file?.sync().finally(() => file.close())
  }
  await Promise.all(paths.map(sync))
}
