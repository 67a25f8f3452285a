// Diffs between trees, for people to read. However many pairs are asked for, one process answers.
import { pathFromBytes, pathText, type TreePath } from '../../system/tree-path.js'
import { isPartialClone, readConfig } from '../repository/config.js'
import type { Repository } from '../repository/repository.js'
import { git } from '../repository/run.js'

export type TreePair = readonly [from: string, to: string]

export interface FileChange {
  path: string
  /** Where a renamed file was. */
  from?: string
  status: 'added' | 'deleted' | 'modified' | 'renamed'
  /** Null for a binary file. */
  added: number | null
  removed: number | null
}

export interface DiffOptions {
  /** Limits the diff to these paths, taken literally, and to what is below them. */
  paths?: readonly string[]
  /** A file of more bytes than this counts as binary. */
  largest?: number
}

const STATUSES = { A: 'added', D: 'deleted', R: 'renamed' } as const

/** For each pair, the files that differ. */
export async function fileChanges(
  repository: Repository,
  pairs: readonly TreePair[],
  options: DiffOptions = {},
): Promise<FileChange[][]> {
  const output = await diffTree(repository, pairs, ['-z', '--raw', '--numstat'], options)
  let at = 0
  const nextField = (): TreePath => {
    const text = output.slice(at, output.indexOf('\0', at))
    at += text.length + 1
    return text as TreePath
  }
  return pairs.map((pair) => {
    at += lineOf(pair).length
    const named: Pick<FileChange, 'path' | 'from' | 'status'>[] = []
    while (output[at] === ':') {
      const letter = nextField().split(' ')[4]![0] as keyof typeof STATUSES
      const from = letter === 'R' ? { from: pathText(nextField()) } : {}
      named.push({ path: pathText(nextField()), ...from, status: STATUSES[letter] ?? 'modified' })
    }
    return named.map((file) => {
      const [added, removed] = nextField().split('\t', 2).map(lineCount)
      // After the counts of a rename, Git repeats its two paths.
      if (file.from !== undefined) for (let skipped = 0; skipped < 2; skipped++) nextField()
      return { ...file, added: added ?? null, removed: removed ?? null }
    })
  })
}

/** For each pair, the patch of each file, in the order that `fileChanges` gives. */
export async function filePatches(
  repository: Repository,
  pairs: readonly TreePair[],
  options: DiffOptions = {},
): Promise<string[][]> {
  const output = await diffTree(repository, pairs, ['-p'], options)
  // Every line of a file's content has a prefix, so neither pattern can match inside one.
  const sections = `\n${output}`.split(/\n[0-9a-f]{40,64} [0-9a-f]{40,64}(?=\n)/).slice(1)
  return sections.map((section) => {
    // A file that changes type has two patches under the same heading.
    const byHeading = new Map<string, string>()
    for (const patch of section.replace(/\n$/, '').split('\ndiff --git ').slice(1)) {
      const heading = patch.slice(0, patch.indexOf('\n'))
      byHeading.set(heading, `${byHeading.get(heading) ?? ''}diff --git ${patch}\n`)
    }
    return [...byHeading.values()].map((patch) => Buffer.from(patch, 'latin1').toString())
  })
}

/** The exact bytes for `git apply`; without `binary`, binary files are only named. */
export async function wholePatch(
  repository: Repository,
  pair: TreePair,
  options: DiffOptions & { binary: boolean },
): Promise<Buffer> {
  const output = await diffTree(repository, [pair], [options.binary ? '--binary' : '-p'], options)
  return Buffer.from(output.slice(lineOf(pair).length), 'latin1')
}

/** Git's output, one byte to a character. Each pair's part starts with its `lineOf`. */
async function diffTree(
  repository: Repository,
  pairs: readonly TreePair[],
  format: string[],
  { paths = [], largest }: DiffOptions,
): Promise<string> {
  if (pairs.length === 0) return ''
  const settings = ['-c', 'core.quotePath=false', '--literal-pathspecs']
  if (largest) settings.push('-c', `core.bigFileThreshold=${largest}`)
  const args = ['diff-tree', '--stdin', '-r', '-M', '--ignore-submodules=none', ...format]
  const { stdout, stderr } = await git(repository, [...settings, ...args, '--', ...paths], {
    input: pairs.map(lineOf).join(''),
    // A partial clone fetches the blobs that it lacks.
    starts: isPartialClone(await readConfig(repository)) ? 'filters' : undefined,
  })
  const output = pathFromBytes(stdout)
  // Git passes over a tree that it cannot find, and still exits with 0.
  let at = 0
  for (const pair of pairs) {
    at = output.indexOf(lineOf(pair), at) + 1
    if (at === 0) throw new Error(`cannot compare '${pair[0]}' with '${pair[1]}': ${stderr}`)
  }
  return output
}

/** The line that asks Git for a pair's diff, and that Git repeats ahead of it. */
function lineOf(pair: TreePair): string {
  return `${pair.join(' ')}\n`
}

function lineCount(text: string): number | null {
  return text === '-' ? null : Number(text)
}
