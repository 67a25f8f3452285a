import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Worktree } from './files/worktree.js'
import type { Project } from '../project.js'

/** The root, as a working tree to read and write. */
export function rootWorktree({ repository, statusReader, config, folder }: Project): Worktree {
  const worktree = { repository, statusReader, config, folder: join(folder, 'root') }
  mkdirSync(worktree.folder, { recursive: true, mode: 0o700 })
  return worktree
}
