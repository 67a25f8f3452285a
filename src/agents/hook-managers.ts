// Detects a post-checkout hook that we must not edit: husky's, lefthook's, or a tracked one.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Repository } from '../git/repository/repository.js'
import { readIfPresent } from '../system/read-file.js'

export interface HookManager {
  owner: 'husky' | 'lefthook' | 'the repository'
  /** The file to add `lines` to. */
  file: string
  lines: string[]
  added: boolean
}

// These lines get committed, and must not fail the checkouts of a teammate who lacks git hop.
const guardedCall = (args: string): string =>
  `if command -v git-hop >/dev/null; then git hop post-checkout ${args}; fi`
const SHELL_LINE = guardedCall('"$@"')
const LEFTHOOK_LINES = [
  'post-checkout:',
  '  commands:',
  '    hop:',
  `      run: ${guardedCall('{1} {2} {3}')}`,
]
const LEFTHOOK_FILES = ['lefthook', '.lefthook', '.config/lefthook'].flatMap((name) =>
  ['', '-local'].flatMap((kind) => ['yml', 'yaml'].map((ending) => `${name}${kind}.${ending}`)),
)

export function findHookManager(
  { root }: Repository,
  hook: string,
  script: string,
  tracked: boolean,
): HookManager | undefined {
  // Husky 9 generates `_`, whose hooks call those of the folder above; earlier releases have no `_`.
  const folder = dirname(hook).replace(/\/_$/, '')
  if (folder.endsWith('/.husky') || existsSync(join(folder, '_', 'husky.sh'))) {
    return describeManager('husky', [join(folder, 'post-checkout')], [SHELL_LINE])
  }
  const lefthook = LEFTHOOK_FILES.map((name) => join(root, name)).filter((file) => existsSync(file))
  if (lefthook.length > 0 || script.includes('call_lefthook')) {
    const local = join(root, 'lefthook-local.yml')
    return describeManager('lefthook', [local, ...lefthook], LEFTHOOK_LINES)
  }
  return tracked ? describeManager('the repository', [hook], [SHELL_LINE]) : undefined
}

/** Our call counts as added if any of `files` has it. The user is told to add it to the first. */
function describeManager(
  owner: HookManager['owner'],
  files: [string, ...string[]],
  lines: string[],
): HookManager {
  const added = files.some((file) =>
    /^[^#\n]*git[- ]hop post-checkout/m.test(`${readIfPresent(file)}`),
  )
  return { owner, file: files[0], lines, added }
}
