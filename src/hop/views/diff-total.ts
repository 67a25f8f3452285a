import type { FileChange } from '../../git/diff/patches.js'

export interface Total {
  files: number
  added: number
  removed: number
}

export function totalOf(files: readonly Pick<FileChange, 'added' | 'removed'>[]): Total {
  const sum = (side: 'added' | 'removed'): number =>
    files.reduce((lines, file) => lines + (file[side] ?? 0), 0)
  return { files: files.length, added: sum('added'), removed: sum('removed') }
}
