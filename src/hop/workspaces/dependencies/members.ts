// The members of an installation are the projects below it whose packages it installs too: the
// packages of a monorepo, and `file:` folders. Each is known by the path of its `package.json`.
import { posix } from 'node:path'
import { treeChanges } from '../../../git/objects/trees.js'
import { formatOfId } from '../../../git/repository/object-format.js'
import { gitRecords } from '../../../git/repository/run.js'
import { nameOf, parentOf, pathText, type TreePath } from '../../../system/tree-path.js'
import type { Worktree } from '../../checkout/files/worktree.js'
import { dependenciesIn, manifestOf, readJson, readPnpmWorkspace } from './installation.js'
import { readRecord, writeRecord } from './records.js'

const MANIFEST = 'package.json'
const PNPM_PACKAGES = /^packages:(.*(?:\n(?![^\s#-]).*)*)/m
const YAML_ITEM = /'([^']*)'|"([^"]*)"|([^\s,[\]'"-][^\s,\]]*)/g

/** The members as they are on disk. Git looks at the whole worktree, so this is for new installs. */
export function membersOnDisk(
  { repository }: Worktree,
  installation: TreePath,
): Promise<TreePath[]> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard']
  // Some editors set this for all that they start.
  const env = { GIT_LITERAL_PATHSPECS: '0' }
  return findMembers(repository.root, installation, () =>
    gitRecords(repository, [...args, '--', `:(glob)**/${MANIFEST}`], { env }),
  )
}

/** The members in the worktree at `top`, which holds exactly `tree`. `root` keeps the cache. */
export function membersOfTree(
  top: string,
  installation: TreePath,
  tree: string,
  root: Worktree,
): Promise<TreePath[]> {
  return findMembers(top, installation, () => manifestsOfTree(root, tree))
}

/** `listManifests` is called only if the installation's own manifest asks for members. */
async function findMembers(
  top: string,
  installation: TreePath,
  listManifests: () => Promise<TreePath[]>,
): Promise<TreePath[]> {
  const outermost = manifestOf(installation)
  if (nameOf(outermost) !== MANIFEST) return []
  let candidates: TreePath[] | undefined
  // The loop also visits what it adds, since a member may have members of its own.
  const found = new Set([outermost])
  for (const manifest of found) {
    const patterns = patternsIn(top, manifest)
    if (manifest === outermost) patterns.push(...pnpmPatterns(top, installation))
    if (patterns.length === 0) continue
    candidates ??= await listManifests()
    const isMember = await matcherOf(parentOf(manifest), patterns)
    for (const path of candidates) if (isMember(path)) found.add(path)
  }
  found.delete(outermost)
  return [...found].sort()
}

function patternsIn(top: string, manifest: TreePath): string[] {
  const fields = readJson<{ workspaces: { packages?: unknown } }>(top, manifest)
  const workspaces = [fields.workspaces?.packages ?? fields.workspaces].flat()
  const folders = dependenciesIn(fields).map(
    ([, range]) => /^(?:file|portal):(.+)/.exec(range)?.[1],
  )
  return [...workspaces, ...folders].filter((pattern) => typeof pattern === 'string')
}

function pnpmPatterns(top: string, installation: TreePath): string[] {
  const text = String(readPnpmWorkspace(top, installation) ?? '')
  const list = PNPM_PACKAGES.exec(text.replace(/\r|(?<!\S)#.*/g, ''))?.[1] ?? ''
  return [...list.matchAll(YAML_ITEM)].map(([, ...forms]) => forms.join(''))
}

/** Tests a manifest against patterns of folders. The last that matches decides, and `!` excludes. */
async function matcherOf(
  directory: TreePath,
  patterns: readonly string[],
): Promise<(manifest: TreePath) => boolean> {
  const { default: picomatch } = await import('picomatch')
  const base = pathText(directory).replace(/[*?[\]{}()!+@|]/g, '\\$&')
  const rules = patterns.map((pattern) => ({
    excludes: pattern.startsWith('!'),
    matches: picomatch(posix.join(base, pattern.replace(/^!/, ''), MANIFEST)),
  }))
  return (manifest) =>
    rules.findLast(({ matches }) => matches(pathText(manifest)))?.excludes === false
}

/** Every `package.json` of a tree, at the cost of its difference from the tree that was listed last. */
async function manifestsOfTree(root: Worktree, tree: string): Promise<TreePath[]> {
  const listFrom = async (from: string, known: readonly TreePath[]): Promise<TreePath[]> => {
    const paths = new Set(known)
    for (const { path, after } of await treeChanges(root.repository, from, tree)) {
      if (!after) paths.delete(path)
      else if (nameOf(path) === MANIFEST) paths.add(path)
    }
    return [...paths]
  }
  const last = readRecord(root, 'manifests')
  if (last?.tree === tree) return last.paths
  // Git may have pruned the last tree.
  const updated = last && (await listFrom(last.tree, last.paths).catch(() => undefined))
  const paths = updated ?? (await listFrom(formatOfId(tree).emptyTree, []))
  writeRecord(root, 'manifests', { tree, paths })
  return paths
}
