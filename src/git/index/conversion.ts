// Whether Git may convert a file on its way in or out. This only reads which words the attribute
// files use, not which paths they match: a "yes" sends the file through Git, which knows.
import { lstatSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { digest } from '../../system/digest.js'
import { unlessAbsent } from '../../system/errors.js'
import { LruCache } from '../../system/lru-cache.js'
import { readIfPresent } from '../../system/read-file.js'
import {
  ancestorsOf,
  childOf,
  onDisk,
  parentOf,
  ROOT,
  type TreePath,
} from '../../system/tree-path.js'
import { type Config, userGitFile } from '../repository/config.js'
import type { GitEntry } from '../objects/entry.js'
import { readIndex } from './index-reader.js'
import { gitSyncIn } from '../repository/ref-storage.js'
import type { Repository } from '../repository/repository.js'
import { NO_HOOKS } from '../repository/run-sync.js'

export const ATTRIBUTES_FILE = '.gitattributes'

// `git grep` for the empty pattern prints every line of every file that matches a pathspec.
const LIST_LINES = ['grep', '--no-recurse-submodules', '--no-color', '--text', '-e', '']
const attributesByTree = new LruCache<string>(8)

interface Conversion {
  /** A filter, `ident` or an encoding may change any byte, in both directions. */
  filters: boolean
  /** CRLF may become LF on the way in. */
  stripsCr: boolean
  /** LF may become CRLF on the way out. */
  addsCr: boolean
  /** Changes whenever the settings or attributes do. */
  signature: string
}

export class ConversionRules {
  private readonly byDirectory = new Map<TreePath, Conversion>()
  private readonly sparse: boolean

  constructor(
    private readonly repository: Repository,
    private readonly config: Config,
  ) {
    this.sparse = config.flag('core.sparseCheckout', false)
  }

  at(path: TreePath): Conversion {
    return this.inDirectory(parentOf(path))
  }

  /** The conversions at the top of the worktree, and beside each tracked attribute file. */
  inWholeWorktree(): Conversion[] {
    return [ROOT, ...readIndex(this.repository.gitDir).pathsEndingIn(ATTRIBUTES_FILE)].map((path) =>
      this.at(path),
    )
  }

  /** The attribute files above `paths` that a sparse checkout may hold only in the index. */
  indexedAttributes(paths: readonly TreePath[]): [TreePath, GitEntry][] {
    return [...new Set([ROOT, ...paths.flatMap(ancestorsOf)])].flatMap((directory) => {
      const file = childOf(directory, ATTRIBUTES_FILE)
      const entry = this.indexed(file)
      return entry ? [[file, entry] as [TreePath, GitEntry]] : []
    })
  }

  private inDirectory(directory: TreePath): Conversion {
    let conversion = this.byDirectory.get(directory)
    if (!conversion) {
      const outer = directory ? this.inDirectory(parentOf(directory)) : this.everywhere()
      conversion = withAttributes(outer, this.attributes(childOf(directory, ATTRIBUTES_FILE)))
      this.byDirectory.set(directory, conversion)
    }
    return conversion
  }

  private attributes(path: TreePath): string {
    const file = onDisk(this.repository.root, path)
    const stats = unlessAbsent(() => lstatSync(file, { throwIfNoEntry: false }))
    if (stats?.isFile()) return readFileSync(file, 'latin1')
    // What only a sparse index holds is not read, so it counts as a filter, which Git then judges.
    const unread = this.indexed(path)
    return unread ? `* filter=${unread.oid}` : ''
  }

  private indexed(path: TreePath): GitEntry | undefined {
    return this.sparse ? readIndex(this.repository.gitDir).find(path) : undefined
  }

  private everywhere(): Conversion {
    const { repository, config } = this
    const input = config.text('core.autocrlf')?.toLowerCase() === 'input'
    const autocrlf = !input && config.flag('core.autocrlf', false)
    const shaping = config.keys().filter((key) => /^(filter\.|core\.(autocrlf|eol)$)/.test(key))
    const settings = {
      filters: false,
      stripsCr: input || autocrlf,
      addsCr: autocrlf || config.text('core.eol')?.toLowerCase() === 'crlf',
      signature: signatureOf(JSON.stringify(shaping.map((key) => [key, config.text(key)]))),
    }
    return [
      '/etc/gitattributes',
      config.path('core.attributesFile') || userGitFile(repository, 'attributes'),
      join(repository.commonDir, 'info', 'attributes'),
    ]
      .map((file) => readIfPresent(resolve(repository.root, file))?.toString('latin1') ?? '')
      .concat(this.attributesInTree())
      .reduce(withAttributes, settings)
  }

  /** The lines of every attribute file in the tree that attr.tree names. They count everywhere. */
  private attributesInTree(): string {
    const { repository, config } = this
    const source = repository.env.GIT_ATTR_SOURCE || config.text('attr.tree')
    const tree =
      source &&
      gitSyncIn(repository, ['rev-parse', '-q', '--verify', '--end-of-options', `${source}^{tree}`])
    if (!tree) return ''
    const pathspec = `:(top,glob)**/${ATTRIBUTES_FILE}`
    const args = [...NO_HOOKS, ...LIST_LINES, tree, '--', pathspec]
    const lines = attributesByTree.get(tree, () => gitSyncIn(repository, args) ?? '')
    // Without the tree's id, the signature stays the same while the attributes do.
    return lines.replaceAll(`${tree}:`, '')
  }
}

function withAttributes(outer: Conversion, text: string): Conversion {
  if (!text) return outer
  return {
    filters: outer.filters || /[\s"](filter=|ident\b|working-tree-encoding=)/.test(text),
    stripsCr: outer.stripsCr || /[\s"](text|eol|crlf)\b/.test(text),
    addsCr: outer.addsCr || text.includes('eol=crlf'),
    signature: signatureOf(outer.signature + text),
  }
}

/** A signature is kept short, since one is stored for each converted file. */
function signatureOf(text: string): string {
  return digest(text).slice(0, 12)
}
