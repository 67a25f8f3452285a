import type { Config } from '../../../git/repository/config.js'
import type { Environment } from '../../../git/repository/discovery.js'
import { CommandError } from '../../../system/errors.js'
import { statStamp } from '../../../system/read-file.js'
import { isWithin, onDisk, type TreePath } from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import { removeAll } from '../../checkout/files/folders.js'
import { statusOf } from '../../checkout/files/worktree.js'
import type { Project } from '../../project.js'
import { commandDigest } from '../../store/evidence.js'
import type { Holder } from '../dependencies/choose.js'
import { localPackages } from '../dependencies/local-packages.js'
import { readRecord, writeRecord } from '../dependencies/records.js'
import {
  changedPackages,
  isCache,
  type Packages,
  samePackages,
  surveyFolders,
} from '../dependencies/survey.js'
import { packageFolders } from '../dependency-files.js'
import { type OpenWorktree, untracked } from '../pool/pooled-worktree.js'
import { setAside } from '../pool/trash.js'
import { type OutputListener, runCaptured } from './captured-run.js'

export function setupCommand(config: Config): string | undefined {
  return config.text('hop.setup') || undefined
}

/** Makes `hop.setup` due again in a reused worktree that is no longer as the command left it. */
export function distrustChangedSetup(project: Project, { worktree: open, folders }: Holder): void {
  const top = open.repository.root
  const [record, packages] = [readRecord(open, 'setup'), installed(top, folders)]
  const isIntact = isAsSetUp(open, packages)
  const lacksOutput = record?.made.some((path) => !statPath(top, path))
  if (open.row.setup && (!isIntact || lacksOutput))
    project.worktrees.update(open.row, { setup: null })
  if (isIntact) return
  const changed = changedPackages(record?.packages ?? {}, packages)
  setAside(
    project,
    open.row,
    changed.filter((path) => folders.some((folder) => isWithin(path, folder))),
  )
  // An installer would leave an edited package as it is.
  for (const folder of folders) removeAll(onDisk(top, folder))
  writeRecord(open, 'setup', undefined)
}

/** Runs `hop.setup` unless it has run here with these lockfiles. Returns whether it ran. */
export async function runSetupIfDue(
  project: Project,
  open: OpenWorktree,
  env: Environment,
  onOutput?: OutputListener,
): Promise<boolean> {
  const command = setupCommand(project.config)
  // Only a digest of the command is stored, since it may hold a credential.
  const digest = command && commandDigest([command])
  if (!command || open.row.setup === digest) return false
  const before = await ignoredContent(open)
  const wasIntact = isAsSetUp(open, before.packages)
  const { exitCode, output } = await runCaptured(project, open.repository.root, {
    argv: ['sh', '-c', command],
    env,
    onOutput,
  })
  if (exitCode !== 0) {
    throw new CommandError('setup_failed', `'hop.setup' failed with exit code ${exitCode}`, {
      next: "fix the cause, or change the command with 'git config hop.setup COMMAND'",
      data: { exitCode, output },
    })
  }
  const { ignored, packages } = await ignoredContent(open)
  const made = ignored.filter((path) => !before.ignored.includes(path) && !isCache(path))
  writeRecord(open, 'setup', wasIntact ? { packages, made } : undefined)
  project.worktrees.update(open.row, { setup: digest })
  return true
}

function isAsSetUp(open: OpenWorktree, packages: Packages): boolean {
  return samePackages(readRecord(open, 'setup')?.packages ?? {}, packages)
}

async function ignoredContent(
  open: OpenWorktree,
): Promise<{ ignored: TreePath[]; packages: Packages }> {
  const { ignored } = await statusOf(open, open.row.tree!)
  const folders = await untracked(open, packageFolders(ignored))
  return { ignored, packages: installed(open.repository.root, folders) }
}

/** The installed packages, and those of the worktree's sources that any of them is a copy of. */
function installed(top: string, folders: readonly TreePath[]): Packages {
  const sources = localPackages(top, folders).map(({ source }) => source)
  const files = sources.filter((source) => !statPath(top, source)?.isDirectory())
  const stamps = files.map((file) => [file, statStamp(onDisk(top, file))] as const)
  return { ...surveyFolders(top, [...folders, ...sources]).packages, ...Object.fromEntries(stamps) }
}
