// Questions about the real index, and drafts of its next version. Git does both: it alone writes
// split and sparse indexes, and keeps every flag and extension.
import { existsSync } from 'node:fs'
import { LruCache } from '../../system/lru-cache.js'
import { statStamp } from '../../system/read-file.js'
import type { TreePath } from '../../system/tree-path.js'
import { sameGitEntry } from '../objects/entry.js'
import type { TreeEdit } from '../objects/trees.js'
import { isPartialClone, readConfig } from '../repository/config.js'
import { copyKeepingTime } from '../repository/draft-lock.js'
import { objectFormatOf, type Repository } from '../repository/repository.js'
import { git, type GitOptions, gitRecords, nulTerminated } from '../repository/run.js'
import { ConversionRules } from './conversion.js'
import { extensionsOf } from './index-format.js'
import { indexFile, parseIndex, readIndex } from './index-reader.js'
import { type LockOwner, startDraft } from './index-lock.js'
import { indexInfo } from './scratch-index.js'

// Git matches every entry against every pathspec, so past this a whole refresh is cheaper.
const MAX_PATHSPECS = 50

const answers = new LruCache<TreePath[]>(16)

/** The paths at which the index differs from `tree`. Asked again, it starts no process. */
export async function stagedPaths(repository: Repository, tree: string): Promise<TreePath[]> {
  const file = indexFile(repository)
  const key = [file, statStamp(file), tree].join()
  const options = ['--cached', '--ita-invisible-in-index', '--ignore-submodules=none']
  const args = ['diff-index', ...options, '--name-only', '-z', tree, '--']
  return answers.set(key, answers.peek(key) ?? (await gitRecords(repository, args)))
}

interface Draft extends Pick<GitOptions, 'starts'> {
  file: string
}

export interface IndexEdits {
  edits: readonly TreeEdit[]
  skipWorktree: readonly TreePath[]
  assumeUnchanged: readonly TreePath[]
}

/** Writes the draft for `replaceIndex`: the index with these edits, and their files' stat data. */
export async function draftIndex(
  repository: Repository,
  owner: LockOwner,
  wanted: IndexEdits,
): Promise<void> {
  const file = indexFile(repository)
  // Git looks into other files too, where their stat data is too new to prove anything.
  const config = await readConfig(repository)
  const rules = new ConversionRules(repository, config)
  const conversions = [
    ...rules.inWholeWorktree(),
    ...wanted.edits.map(({ path }) => rules.at(path)),
  ]
  const starts =
    isPartialClone(config) || conversions.some(({ filters }) => filters) ? 'filters' : undefined
  const freshDraft = (): Draft => {
    const draft = startDraft(file, owner)
    if (existsSync(file)) copyKeepingTime(file, draft)
    return { file: draft, starts }
  }
  const isDone =
    canEditFromDisk(repository, wanted) && (await editFromDisk(repository, freshDraft(), wanted))
  if (!isDone) await editByIds(repository, freshDraft(), wanted)
}

/** The files can supply the edits only if those set no flag, and the index is not sparse. */
function canEditFromDisk({ gitDir }: Repository, wanted: IndexEdits): boolean {
  const flags = wanted.skipWorktree.length + wanted.assumeUnchanged.length
  return wanted.edits.length > 0 && flags === 0 && !extensionsOf(readIndex(gitDir)).has('sdir')
}

/**
 * The fast way: one `update-index` takes both the entries and their stat data from the files.
 * Returns whether that made exactly the wanted edits.
 */
async function editFromDisk(
  repository: Repository,
  draft: Draft,
  { edits }: IndexEdits,
): Promise<boolean> {
  const paths = new Set(edits.map(({ path }) => path))
  const args = ['update-index', '--add', '--remove', '--replace', '--info-only', '-z', '--stdin']
  const options = { ...onDraft(draft, [...paths]), expect: [128] }
  if ((await git(repository, args, options)).exitCode !== 0 || !existsSync(draft.file)) return false
  const made = parseIndex(draft.file)
  return (
    edits.every(({ path, after }) => sameGitEntry(made.find(path), after)) &&
    made.pathsDifferingFrom(readIndex(repository.gitDir)).every((path) => paths.has(path))
  )
}

async function editByIds(
  repository: Repository,
  draft: Draft,
  { edits, skipWorktree, assumeUnchanged }: IndexEdits,
): Promise<void> {
  async function run(args: string[], records: readonly string[], expect?: number[]): Promise<void> {
    if (records.length > 0) await git(repository, args, { ...onDraft(draft, records), expect })
  }
  const format = objectFormatOf(repository)
  const removals = edits.filter(({ after }) => !after)
  const additions = edits.filter(({ after }) => after)
  // Git 2.39 corrupts a sparse index when it is given a path inside a sparse directory.
  const updateIndex = ['-c', 'index.sparse=false', 'update-index', '-z']
  await run(
    [...updateIndex, '--index-info'],
    [...removals, ...additions].map(({ path, after }) => indexInfo(path, after, format)),
  )
  await run([...updateIndex, '--skip-worktree', '--stdin'], skipWorktree)
  const offDisk = new Set(skipWorktree)
  const written = additions.map(({ path }) => path).filter((path) => !offDisk.has(path))
  await run(
    ['add', '--refresh', '--sparse', '--pathspec-file-nul', '--pathspec-from-file=-'],
    written.length > MAX_PATHSPECS ? ['.'] : written,
    // Git fails if a parent has become a symlink. The draft is right without stat data too.
    [128],
  )
  await run([...updateIndex, '--assume-unchanged', '--stdin'], assumeUnchanged)
}

function onDraft({ file, starts }: Draft, records: readonly string[]): GitOptions {
  const env = { GIT_INDEX_FILE: file, GIT_LITERAL_PATHSPECS: '1' }
  return { input: nulTerminated(records), env, starts }
}
