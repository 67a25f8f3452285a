// From Git to the disk: a plan for the checked rewrite, with the content that `git checkout` would
// write. Each step's `before` is whatever is on disk now, so the caller must have made sure that
// all of it is saved.
import { mkdirSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { ATTRIBUTES_FILE, ConversionRules } from '../../../git/index/conversion.js'
import { readIndex } from '../../../git/index/index-reader.js'
import { ScratchIndex } from '../../../git/index/scratch-index.js'
import { type GitChange, type GitEntry, GitMode, isGitlink } from '../../../git/objects/entry.js'
import { readObject } from '../../../git/objects/objects.js'
import type { Config } from '../../../git/repository/config.js'
import { formatOfId } from '../../../git/repository/object-format.js'
import { objectFormatOf } from '../../../git/repository/repository.js'
import { nameOf, onDisk, type TreePath } from '../../../system/tree-path.js'
import { absentByCase } from '../../../worktree/files/case-only-renames.js'
import { type Change, type Entry, sameEntry } from '../../../worktree/files/entry.js'
import { readPath } from '../../../worktree/files/read-entry.js'
import type { RewriteTarget } from '../../../worktree/rewrite/rewrite.js'
import { ConversionCache } from './conversion-cache.js'
import { sparseMatcher } from './path-rules.js'
import { LARGEST_IN_PROCESS } from './to-git.js'
import { configOf, makeScratchFolder, type Worktree } from './worktree.js'

export interface Checkout {
  target: RewriteTarget
  plan: { steps: Change[] }
  /** Paths that stay off the disk, and need the skip-worktree flag. */
  sparse: TreePath[]
  /** Remembers the conversions and removes temporary files. Call it whatever the outcome. */
  finish(): void
}

interface Wanted extends GitChange {
  found: Entry | undefined
}

interface Content {
  entry: Entry
  source: Buffer | { file: string | Buffer }
}

// For more files than this, starting Git costs less than reading them here, and needs less memory.
const MAX_FILES_IN_PROCESS = 300

/** `target` is the tree that the changes lead to. */
export async function planCheckout(
  worktree: Worktree,
  changes: readonly GitChange[],
  target: string,
): Promise<Checkout> {
  const { repository } = worktree
  const config = await configOf(worktree)
  const isLeftOut = leftOutTest(worktree, config)
  const format = formatOfId(target)
  const sparse: TreePath[] = []
  const wanted: Wanted[] = []
  const misspelled = absentByCase(repository.root, changes)
  for (const change of changes) {
    const found = misspelled.has(change.path)
      ? undefined
      : readPath(repository.root, change.path, { format })
    if (found || !isLeftOut(change)) wanted.push({ ...change, found })
    else if (change.after) sparse.push(change.path)
  }

  const rules = new ConversionRules(repository, config)
  const files = wanted.filter(({ after }) => after && !isGitlink(after))
  const newAttributes = changesAttributes(changes)
  const needsGit = ({ path, after, found }: Wanted): boolean =>
    rules.at(path).filters ||
    rules.at(path).addsCr ||
    (found?.size ?? 0) > LARGEST_IN_PROCESS ||
    (after?.mode === GitMode.symlink && !config.flag('core.symlinks', true))
  const viaGit = newAttributes || files.length > MAX_FILES_IN_PROCESS || files.some(needsGit)
  const scratch = viaGit ? makeScratchFolder(worktree) : undefined
  const removeScratch = (): void => {
    if (scratch) rmSync(scratch, { recursive: true, force: true })
  }
  const reading = scratch
    ? checkOutWithGit(worktree, rules, files, scratch, newAttributes ? target : undefined)
    : Promise.all(files.map(({ after }) => readInProcess(worktree, after!)))
  const read = await reading.catch((error: unknown) => {
    removeScratch()
    throw error
  })
  const contents = new Map(files.map(({ path }, index) => [path, read[index]!]))

  const staging = join(worktree.folder, 'staging')
  mkdirSync(staging, { recursive: true })
  return {
    target: {
      repository,
      staging,
      prunesDirectories: true,
      content: async (_entry, path) => contents.get(path)?.source,
    },
    plan: {
      steps: wanted.flatMap((each) => stepFor(worktree, each, contents.get(each.path)) ?? []),
    },
    sparse,
    finish() {
      removeScratch()
      // The rules are read again, since the checkout may have changed a `.gitattributes`.
      const cache = new ConversionCache(worktree, new ConversionRules(repository, config))
      for (const { path, after } of files) {
        const raw = contents.get(path)!.entry.oid
        if (raw !== after!.oid) cache.set(path, raw, after!.oid)
      }
      cache.save()
    },
  }
}

/** Returns a test of whether the sparse checkout leaves an absent path out. */
export function leftOutTest(
  { repository }: Worktree,
  config: Config,
): (change: GitChange) => boolean {
  const isInside = sparseMatcher(repository, config)
  return ({ path, before }) =>
    isInside ? !isInside(path) : !!before && readIndex(repository.gitDir).skips(path)
}

function stepFor(
  { repository }: Worktree,
  { path, before, after, found }: Wanted,
  content: Content | undefined,
): Change | undefined {
  if (found?.kind === 'directory' && !content) {
    // As with Git, a submodule's checkout stays, even when its gitlink goes.
    const goes = isGitlink(before) && !after && !readdirSync(onDisk(repository.root, path)).length
    return goes ? { path, before: found, after: undefined } : undefined
  }
  const wanted = content ? withPermissions(content.entry, after!, found) : after && emptyDirectory()
  if (sameEntry(found, wanted)) return undefined
  return { path, before: found?.kind === 'directory' ? undefined : found, after: wanted }
}

/** A file that was private stays private. */
function withPermissions(entry: Entry, { mode }: GitEntry, found: Entry | undefined): Entry {
  if (entry.kind !== 'file') return entry
  const plain = (found?.kind === 'file' ? found.mode : ~process.umask()) & 0o666
  return { ...entry, mode: mode === GitMode.executable ? plain | ((plain & 0o444) >> 2) : plain }
}

function emptyDirectory(): Entry {
  return { kind: 'directory', mode: 0o777 & ~process.umask(), oid: '', size: 0 }
}

async function readInProcess({ repository }: Worktree, { mode, oid }: GitEntry): Promise<Content> {
  const source = await readObject(repository, 'blob', oid)
  const kind = mode === GitMode.symlink ? 'symlink' : 'file'
  return { entry: { kind, mode: 0, oid, size: source.length }, source }
}

/** Given `attributesOf`, that tree's attributes count, and not those on disk. */
async function checkOutWithGit(
  { repository }: Worktree,
  rules: ConversionRules,
  files: Wanted[],
  scratch: string,
  attributesOf: string | undefined,
): Promise<Content[]> {
  const paths = files.map(({ path }) => path)
  const folder = join(scratch, 'files')
  mkdirSync(folder)
  const index = new ScratchIndex(repository, join(scratch, 'index'))
  if (attributesOf) {
    await index.setTree(attributesOf)
  } else {
    const entries = files.map(({ path, after }) => [path, after] as const)
    await index.set([...rules.indexedAttributes(paths), ...entries])
  }
  await index.checkOut(paths, folder, attributesOf ? folder : repository.root)
  const format = objectFormatOf(repository)
  return paths.map((path) => ({
    entry: readPath(folder, path, { format })!,
    source: { file: onDisk(folder, path) },
  }))
}

/** Whether a `.gitattributes` changes, so that even unchanged files may need writing again. */
export function changesAttributes(changes: readonly GitChange[]): boolean {
  return changes.some(({ path }) => nameOf(path) === ATTRIBUTES_FILE)
}
