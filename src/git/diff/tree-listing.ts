// Trees and their differences, as Git's own plumbing lists them.
import { pathFromBytes, type TreePath } from '../../system/tree-path.js'
import type { GitChange, GitEntry } from '../objects/entry.js'
import type { Repository } from '../repository/repository.js'
import { git, gitRecords } from '../repository/run.js'

const RAW = ['-z', '--no-renames', '--ignore-submodules=none']

/** Every file, link and gitlink of a tree or commit itself, whatever `git replace` says. */
export async function listTree(
  repository: Repository,
  tree: string,
): Promise<Map<TreePath, GitEntry>> {
  const entries = new Map<TreePath, GitEntry>()
  const args = ['--no-replace-objects', 'ls-tree', '-r', '-z', '--full-tree', tree]
  for (const record of await gitRecords(repository, args)) {
    const tab = record.indexOf('\t')
    const entry = {
      mode: parseInt(record, 8),
      oid: record.slice(record.lastIndexOf(' ', tab) + 1, tab),
    }
    entries.set(record.slice(tab + 1) as TreePath, entry)
  }
  return entries
}

/** The paths at which two trees or commits differ, by Git's plumbing. A rename is two changes. */
export async function diffTrees(
  repository: Repository,
  from: string,
  to: string,
): Promise<GitChange[]> {
  if (from === to) return []
  return parseRaw((await git(repository, ['diff-tree', '-r', ...RAW, from, to])).stdout).get('')!
}

/** As `diffTrees` for each pair of trees, in one process. Undefined where Git cannot read one. */
export async function diffManyTrees(
  repository: Repository,
  pairs: readonly (readonly [from: string, to: string])[],
): Promise<(GitChange[] | undefined)[]> {
  if (pairs.length === 0) return []
  const lines = pairs.map((pair) => `${pair.join(' ')}\n`)
  const args = ['diff-tree', '-r', '--stdin', ...RAW]
  const { exitCode, stdout } = await git(repository, args, { input: lines.join(''), expect: [128] })
  if (exitCode !== 0) {
    if (pairs.length === 1) return [undefined]
    const halves = [pairs.slice(0, pairs.length >> 1), pairs.slice(pairs.length >> 1)]
    return (await Promise.all(halves.map((half) => diffManyTrees(repository, half)))).flat()
  }
  const answers = parseRaw(stdout)
  return lines.map((line) => answers.get(line))
}

/** The paths at which the index differs from a tree. */
export async function diffIndex(repository: Repository, tree: string): Promise<GitChange[]> {
  const args = ['diff-index', '--cached', '--diff-filter=u', ...RAW, tree]
  return parseRaw((await git(repository, args)).stdout).get('')!
}

/** Groups the changes by the input line that `--stdin` echoes, or under '' if there is none. */
function parseRaw(output: Buffer): Map<string, GitChange[]> {
  let changes: GitChange[] = []
  const byLine = new Map([['', changes]])
  const parts = pathFromBytes(output).matchAll(/(\w+ \w+\n)|:([^\0]+)\0([^\0]+)\0/gy)
  for (const [, line, header, path] of parts) {
    if (line) byLine.set(line, (changes = []))
    else changes.push(changeOf(header!, path as TreePath))
  }
  return byLine
}

function changeOf(header: string, path: TreePath): GitChange {
  const [oldMode, newMode, oldOid, newOid] = header.split(' ')
  return { path, before: parseEntry(oldMode!, oldOid!), after: parseEntry(newMode!, newOid!) }
}

function parseEntry(mode: string, oid: string): GitEntry | undefined {
  return Number(mode) ? { mode: parseInt(mode, 8), oid } : undefined
}
