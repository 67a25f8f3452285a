// Hooks that belong to someone else: a manager writes them anew, or the repository tracks them.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Repository } from '../git/repository/repository.js'
import { readIfPresent } from '../system/stamp.js'

export interface HookManager {
  owner: 'husky' | 'lefthook' | 'the repository'
  /** The file to add `lines` to. */
  file: string
  lines: string[]
  added: boolean
}

// A teammate without the tool shares these files, and their checkouts must not fail.
const call = (args: string): string =>
  `if command -v git-hop >/dev/null; then git hop post-checkout ${args}; fi`
const LINE = call('"$@"')
const LEFTHOOK = ['post-checkout:', '  commands:', '    hop:', `      run: ${call('{1} {2} {3}')}`]
const LEFTHOOK_FILES = ['lefthook', '.lefthook', '.config/lefthook'].flatMap((name) =>
  ['', '-local'].flatMap((kind) => ['yml', 'yaml'].map((ending) => `${name}${kind}.${ending}`)),
)

export function managerOf(
  { root }: Repository,
  hook: string,
  script: string,
  tracked: boolean,
): HookManager | undefined {
  // Husky 9 generates `_`, whose hooks call those of the folder above; earlier releases have no `_`.
  const folder = dirname(hook).replace(/\/_$/, '')
  if (folder.endsWith('/.husky') || existsSync(join(folder, '_', 'husky.sh'))) {
    return manager('husky', [join(folder, 'post-checkout')], [LINE])
  }
  const lefthook = LEFTHOOK_FILES.map((name) => join(root, name)).filter((file) => existsSync(file))
  if (lefthook.length > 0 || script.includes('call_lefthook')) {
    return manager('lefthook', [join(root, 'lefthook-local.yml'), ...lefthook], LEFTHOOK)
  }
  return tracked ? manager('the repository', [hook], [LINE]) : undefined
}

/** The lines count in any of `files`; the first is the one to suggest. */
function manager(
  owner: HookManager['owner'],
  files: [string, ...string[]],
  lines: string[],
): HookManager {
  const added = files.some((file) =>
    /^[^#\n]*git[- ]hop post-checkout/m.test(`${readIfPresent(file)}`),
  )
  return { owner, file: files[0], lines, added }
}
