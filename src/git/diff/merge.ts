// Git's own three-way merge, on whole trees, with the user's drivers and rename settings.
import { byPath, pathFromBytes, ROOT, type TreePath } from '../../system/tree-path.js'
import { writePrivateCommit } from '../objects/commits.js'
import type { GitEntry } from '../objects/entry.js'
import { type Config, isPartialClone, readConfig } from '../repository/config.js'
import type { Repository } from '../repository/repository.js'
import { git } from '../repository/run.js'
import { gitFailure } from '../repository/run-sync.js'

/** The ids of the three trees of a merge. */
export interface MergeSides {
  base: string
  ours: string
  theirs: string
}

export interface Conflict {
  path: TreePath
  /** Git's word for it, such as `contents` or `modify/delete`. Not every kind leaves markers. */
  kind: string
  /** None if the path is not left unmerged. */
  stages: Stage[]
}

/** One version of an unmerged path: 1 is the base's, 2 is ours and 3 is theirs. */
export interface Stage extends GitEntry {
  number: number
}

export interface Merged {
  /** Holds markers where there are conflicts. */
  tree: string
  conflicts: Conflict[]
}

/**
 * The first or last line of a conflict that these functions left: Git labels it with a commit. The
 * attribute conflict-marker-size can make it as short as a quotation, so then the whole label counts.
 */
export const CONFLICT_MARKER = /^(<{7,}|>{7,}) [0-9a-f]{40}|^(<+|>+) [0-9a-f]{40,64}\^\{\//m

/** The result where one side has nothing to add; else undefined. */
export function trivialMerge({ base, ours, theirs }: MergeSides): string | undefined {
  if (ours === base) return theirs
  return theirs === base || theirs === ours ? ours : undefined
}

/** `labels` name our side and theirs in the markers. */
export async function mergeTrees(
  repository: Repository,
  sides: MergeSides,
  labels: [ours: string, theirs: string] = ['ours', 'theirs'],
): Promise<Merged> {
  const tree = trivialMerge(sides)
  if (tree) return { tree, conflicts: [] }
  // Git 2.39 cannot be told the base, so it gets commits whose only common ancestor is that.
  const commit = (tree: string, message: string, ...parents: string[]): Promise<string> =>
    writePrivateCommit(repository, { tree, parents, message }, 0)
  const base = await commit(sides.base, 'base')
  // Git labels a side as it was spelled, and `^{/word}` is a spelling that can hold a word.
  const side = async (tree: string, label: string): Promise<string> => {
    const word = label.replace(/[^\w/.-]/g, '-')
    return `${await commit(tree, word, base)}^{/${word}}`
  }
  return mergeCommits(
    repository,
    await side(sides.ours, labels[0]),
    await side(sides.theirs, labels[1]),
  )
}

export async function mergeCommits(
  repository: Repository,
  ours: string,
  theirs: string,
): Promise<Merged> {
  const args = ['merge-tree', '--write-tree', '-z', ours, theirs]
  const { exitCode, stdout, stderr } = await git(repository, args, {
    expect: [1],
    starts: mergeStartsPrograms(await readConfig(repository)) ? 'filters' : undefined,
  })
  const [tree, ...records] = pathFromBytes(stdout).split('\0') as TreePath[]
  if (!tree) throw gitFailure(args, stderr)
  return { tree, conflicts: exitCode === 0 ? [] : parseConflicts(records) }
}

export function hasMergeDrivers(config: Config): boolean {
  return config.keys().some((key) => /^merge\..+\.driver$/.test(key))
}

/** Whether a merge may start a merge driver, a filter, or the fetch of a missing blob. */
export function mergeStartsPrograms(config: Config): boolean {
  return (
    hasMergeDrivers(config) || config.flag('merge.renormalize', false) || isPartialClone(config)
  )
}

/** Reads the records of `ls-files --stage -z`, which `merge-tree` writes too. */
export function stagesByPath(records: readonly string[]): Map<TreePath, Stage[]> {
  const stages = new Map<TreePath, Stage[]>()
  for (const record of records) {
    const [, mode, oid, number, path] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record)!
    const stage = { mode: parseInt(mode!, 8), oid: oid!, number: Number(number) }
    stages.set(path as TreePath, [...(stages.get(path as TreePath) ?? []), stage])
  }
  return stages
}

/** The stages, an empty record, then messages: a count, that many paths, a type, a text. */
function parseConflicts(records: TreePath[]): Conflict[] {
  const end = records.indexOf('' as TreePath)
  const kinds = new Map<TreePath, string>()
  for (let index = end + 1; index + 1 < records.length;) {
    const count = Number(records[index])
    // Advice about submodules follows the messages, in no fixed form.
    if (!Number.isInteger(count)) break
    const paths = records.slice(index + 1, index + 1 + count)
    const kind = /^CONFLICT ?\((.*)\)/.exec(records[index + 1 + count] ?? '')?.[1]
    for (const path of kind ? paths : []) if (kinds.get(path) !== 'binary') kinds.set(path, kind!)
    index += count + 3
  }
  // A directory that was split by renames conflicts without leaving any path unmerged.
  const stages = stagesByPath(records.slice(0, end))
  const paths = [[...stages.keys()], [...kinds.keys()]].find((list) => list.length > 0) ?? [ROOT]
  return paths
    .map((path) => ({ path, kind: kinds.get(path) ?? 'unmerged', stages: stages.get(path) ?? [] }))
    .sort(byPath)
}
