// Where two changes of one tree would conflict. Thirty attempts make 435 pairs, so a pair is merged
// whole only if it must be. Otherwise each file that both change is a question of its own, whose
// answer outlasts edits to other files, and one Git process answers them all.
import type { MergeSides } from '../../git/diff/merge.js'
import { mergeMany } from '../../git/diff/merge-many.js'
import { fileChanges } from '../../git/diff/patches.js'
import type { GitEntry } from '../../git/objects/entry.js'
import { editTree } from '../../git/objects/trees.js'
import { formatOfId } from '../../git/repository/object-format.js'
import type { Repository } from '../../git/repository/repository.js'
import { ancestorsOf, pathText, type TreePath } from '../../system/tree-path.js'
import type { Project } from '../project.js'
import { type Footprint, forecastMerge, sharedFiles } from './forecast.js'
import { cachedEach } from './view-cache.js'

export type Pair = readonly [Footprint, Footprint]

/** The three versions of a file that both sides change. */
interface FileMerge {
  path: TreePath
  base: GitEntry | undefined
  ours: GitEntry | undefined
  theirs: GitEntry | undefined
}

/** For each pair, the paths that would conflict. */
export async function conflictsOfPairs(
  project: Project,
  pairs: readonly Pair[],
): Promise<TreePath[][]> {
  const files = await fileMergesOf(project, pairs)
  const edited = files.flatMap((each) => each ?? []).filter(({ ours, theirs }) => ours && theirs)
  const answers = await cachedEach(project, 'file', edited, (some) => mergeFiles(project, some))
  const clashing = new Set(edited.filter((_, index) => answers[index]))
  const isDeletedByOne = ({ ours, theirs }: FileMerge): boolean => !ours !== !theirs
  const conflicts = (file: FileMerge): boolean => clashing.has(file) || isDeletedByOne(file)

  const ofPair = async ([one, other]: Pair, index: number): Promise<TreePath[]> => {
    const sides = { base: one.base, ours: one.tree, theirs: other.tree }
    const found = files[index]?.filter(conflicts) ?? (await forecastMerge(project, sides)).conflicts
    return found.map(({ path }) => path)
  }
  return Promise.all(pairs.map(ofPair))
}

/** For each pair, the files that both change. Undefined where merging each alone would not do. */
async function fileMergesOf(
  project: Project,
  pairs: readonly Pair[],
): Promise<(FileMerge[] | undefined)[]> {
  const shared = pairs.map(([one, other]) => sharedFiles(one, other))
  const deleters = pairs.flatMap((pair, index) =>
    pair.filter(({ changes }) => shared[index]?.some((path) => !changes.get(path)!.after)),
  )
  const renamed = await renamedPaths(project, [...new Set(deleters)])
  return pairs.map((pair, index) => {
    const isRenamed = (path: TreePath): boolean =>
      pair.some((side) => renamed.get(side)?.includes(pathText(path)))
    if (shared[index]?.some(isRenamed)) return undefined
    return shared[index]?.map((path) => {
      const [ours, theirs] = pair.map(({ changes }) => changes.get(path)!)
      return { path, base: ours!.before, ours: ours!.after, theirs: theirs!.after }
    })
  })
}

/** The old and the new path of each rename that Git sees in each of these changes. */
async function renamedPaths(
  project: Project,
  sides: readonly Footprint[],
): Promise<Map<Footprint, string[]>> {
  const trees = sides.map(({ base, tree }): [string, string] => [base, tree])
  const paths = await cachedEach(project, 'renames', trees, async (some) =>
    (await fileChanges(project.repository, some)).map((files) =>
      files.flatMap(({ from, path }) => (from ? [from, path] : [])),
    ),
  )
  return new Map(sides.map((side, index) => [side, paths[index]!]))
}

/** Whether each file conflicts. Each keeps its path, since attributes go by that. */
async function mergeFiles(project: Project, files: readonly FileMerge[]): Promise<boolean[]> {
  const { repository } = project
  const groups = groupsThatFitOneTree(files)
  const outcomes = await mergeMany(repository, await treesOf(repository, groups))
  const clashing = new Set(
    groups.flatMap((group, index) => {
      const { unmerged } = outcomes[index]!
      // Where the two sides are of different types, Git may name them `path~ours` and `path~theirs`.
      const paths = new Set(unmerged.flatMap((path) => [path, path.replace(/~[^~]*$/, '')]))
      return group.filter(({ path }) => paths.has(path))
    }),
  )
  return files.map((file) => clashing.has(file))
}

/** For each group, three trees that hold only its files. Many groups share a tree. */
async function treesOf(repository: Repository, groups: FileMerge[][]): Promise<MergeSides[]> {
  const written = new Map<string, string>()
  const merges: MergeSides[] = []
  for (const group of groups) {
    const { emptyTree } = formatOfId(group[0]!.ours!.oid)
    const treeOf = async (side: keyof MergeSides): Promise<string> => {
      const edits = group.map((file) => ({ path: file.path, after: file[side] }))
      const key = JSON.stringify(edits)
      if (!written.has(key)) written.set(key, await editTree(repository, emptyTree, edits))
      return written.get(key)!
    }
    merges.push({
      base: await treeOf('base'),
      ours: await treeOf('ours'),
      theirs: await treeOf('theirs'),
    })
  }
  return merges
}

function groupsThatFitOneTree(files: readonly FileMerge[]): FileMerge[][] {
  const groups: { files: Map<TreePath, FileMerge>; directories: Set<TreePath> }[] = []
  for (const file of files) {
    const above = ancestorsOf(file.path)
    let group = groups.find(
      ({ files, directories }) =>
        !directories.has(file.path) && ![file.path, ...above].some((path) => files.has(path)),
    )
    if (!group) groups.push((group = { files: new Map(), directories: new Set() }))
    group.files.set(file.path, file)
    for (const directory of above) group.directories.add(directory)
  }
  return groups.map(({ files }) => [...files.values()])
}
