// What Hop remembers of the installations in a worktree. These are caches in its private folder.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { writeDurably } from '../../../system/durable.js'
import { ifVisible } from '../../../system/process-state.js'
import { readIfPresent } from '../../../system/read-file.js'
import type { TreePath } from '../../../system/tree-path.js'
import type { Worktree } from '../../checkout/files/worktree.js'
import type { Inputs } from './installation.js'
import type { Packages, Survey } from './survey.js'

/** An installation as Hop left it in one of its own worktrees. */
export interface CopyRecord {
  /** What it was installed for, if that is known. */
  inputs?: Inputs
  copiedAt: number
  installedAt: number
  /** Empty while it is being written. */
  packages: Packages
  /** The same packages, as they were in the worktree that they came from. */
  origins: Packages
}

/** One of the user's installs, as Hop first saw it. */
export interface RootRecord extends Pick<Survey, 'sharedWrites'> {
  /** Changes with each install. */
  stamp: string
  seenAt: number
  inputs: Inputs
  /** The lock file was newer than the install, as after a `git switch` there and back, or a pull. */
  isDoubtful: boolean
}

/** What `hop.setup` left. */
export interface SetupRecord {
  packages: Packages
  /** The ignored paths that it made. */
  made: TreePath[]
}

interface Records {
  copies: Record<TreePath, CopyRecord>
  root: Record<TreePath, RootRecord>
  setup: SetupRecord
  /** The paths of every `package.json` in one tree. */
  manifests: { tree: string; paths: TreePath[] }
}

export function readRecord<Kind extends keyof Records>(
  worktree: Worktree,
  kind: Kind,
): Records[Kind] | undefined {
  const bytes = readIfPresent(fileOf(worktree, kind))
  // A power cut may leave the file empty.
  return bytes && ifVisible(() => JSON.parse(String(bytes)) as Records[Kind])
}

export function writeRecord<Kind extends keyof Records>(
  worktree: Worktree,
  kind: Kind,
  record: Records[Kind] | undefined,
): void {
  if (record) writeDurably(fileOf(worktree, kind), JSON.stringify(record), { sync: false })
  else rmSync(fileOf(worktree, kind), { force: true })
}

function fileOf({ folder }: Worktree, kind: keyof Records): string {
  return join(folder, `installed-${kind}.json`)
}
