// Installs and removes Git's post-checkout hook, without harm to a hook that is there already.
//
// A shell script gets one marked block, right after its first line. Any other hook (another
// language, a symlink, one that is not executable) moves unchanged to `hooks.before-hop/`, and our
// script runs it from there. Hooks find their helpers by their own name and by relative paths, so
// the moved hook keeps its name and depth, and gets symlinks to its former neighbours.
import * as fs from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { readConfig } from '../git/repository/config.js'
import type { Repository } from '../git/repository/repository.js'
import { syncPath, writeDurably } from '../system/durable.js'
import { CommandError, RefusedError, unlessAbsent } from '../system/errors.js'
import { isInside } from '../system/folder.js'
import { packageFile } from '../system/package.js'
import { isTracked, keepOutOfGit, rewriteFile, stopIgnoring } from './installed-files.js'
import type { HookAction, HookState } from './hook-entries.js'
import { findHookManager, type HookManager } from './hook-managers.js'

export interface CheckoutHook {
  file: string
  state: HookState
  changed: boolean
  /** The hooks' folder is outside the repository, so other repositories may use it too. */
  shared: boolean
  /** Where the hook that was there before is kept. */
  previous?: string
  /** Set when the hook is not ours to edit: what the user has to add. */
  manual?: HookManager
}

const NAME = 'post-checkout'
const SHEBANG = '#!/bin/sh\n'
const SHELL_SCRIPT = /^#! ?(\S*\/env +|\S*\/)(ba|da|k|z)?sh( [^\r\n]*)?\n/
const OPENING_MARK = /^# >>> git hop\b/m
const MARKED_BLOCK = /^# >>> git hop\b[^]*?^# <<< git hop\r?(\n|$)/m
const RUN_PREVIOUS_HOOK = `# The hook that was here before git hop's.
previous="$(dirname "$0").before-hop/${NAME}"
if test -x "$previous"; then exec "$previous" "$@"; fi
`

export async function manageCheckoutHook(
  repository: Repository,
  action: HookAction,
): Promise<CheckoutHook> {
  const before = await statusOf(repository)
  const wanted = action === 'install' ? 'installed' : 'absent'
  if (action === 'status' || before.manual || before.state === wanted) return before
  await (action === 'install' ? install : uninstall)(repository, before)
  return { ...(await statusOf(repository)), changed: true }
}

async function statusOf(repository: Repository): Promise<CheckoutHook> {
  const { root, commonDir } = repository
  const hooksPath = (await readConfig(repository)).path('core.hooksPath')
  const folder = hooksPath ? resolve(root, hooksPath) : join(commonDir, 'hooks')
  const file = join(folder, NAME)
  const shared = !isInside(folder, root) && !isInside(folder, commonDir)
  const common = { file, changed: false, shared }
  const text = readScript(file)
  const tracked = await isTracked(repository, file)
  const hasBlock = OPENING_MARK.test(text)
  const manual = tracked || !hasBlock ? findHookManager(repository, file, text, tracked) : undefined
  if (manual) return { ...common, manual, state: manual.added ? 'installed' : 'absent' }
  const current = text.includes(ourBlock()) && isExecutable(file)
  return {
    ...common,
    state: current ? 'installed' : hasBlock ? 'outdated' : 'absent',
    previous: text.includes(RUN_PREVIOUS_HOOK) ? previousHookPath(file) : undefined,
  }
}

async function install(repository: Repository, { file, state }: CheckoutHook): Promise<void> {
  if (unlessAbsent(() => fs.statSync(dirname(file)))?.isDirectory() === false) {
    const message = `core.hooksPath names '${dirname(file)}', so Git runs no hooks`
    throw new CommandError('hooks_disabled', message, {
      next: 'unset core.hooksPath, or go without: the next git hop command catches up by itself',
    })
  }
  const text = scriptWithoutOurBlock(file)
  const stats = unlessAbsent(() => fs.lstatSync(file))
  const editable = stats?.isFile() && isExecutable(file) && SHELL_SCRIPT.test(text)
  if (!stats) await keepOutOfGit(repository, file)
  if (stats && !editable && state === 'absent') await moveAsideAndChain(repository, file)
  else {
    const script = (stats ? text : SHEBANG).replace(/\n/, () => `\n${ourBlock()}`)
    rewriteFile(file, Buffer.from(script, 'latin1'), 0o755)
    if (!isExecutable(file)) fs.chmodSync(file, 0o755)
  }
}

async function uninstall(repository: Repository, { file }: CheckoutHook): Promise<void> {
  const text = scriptWithoutOurBlock(file)
  const previous = unlessAbsent(() => fs.lstatSync(previousHookPath(file)))
  if (previous && text === SHEBANG + RUN_PREVIOUS_HOOK) {
    await restorePreviousHook(repository, file)
  } else if (text === SHEBANG) {
    fs.rmSync(file)
    await stopIgnoring(repository, file)
  } else {
    rewriteFile(file, Buffer.from(text, 'latin1'), 0o755)
  }
}

/** Hard-links the user's hook into its new place before replacing it, so a kill loses nothing. */
async function moveAsideAndChain(repository: Repository, file: string): Promise<void> {
  const previous = previousHookPath(file)
  const leftover = unlessAbsent(() => fs.lstatSync(previous))
  if (leftover && leftover.ino !== fs.lstatSync(file).ino) {
    throw new RefusedError('hook_in_the_way', `an earlier hook is still kept in '${previous}'`, {
      next: 'move it away, or merge it into the present hook',
    })
  }
  await keepOutOfGit(repository, dirname(previous))
  fs.mkdirSync(dirname(previous), { recursive: true })
  for (const name of fs.readdirSync(dirname(file))) {
    const link = join(dirname(previous), name)
    if (name === NAME || name.endsWith('.sample') || unlessAbsent(() => fs.lstatSync(link)))
      continue
    fs.symlinkSync(join('..', basename(dirname(file)), name), link)
  }
  if (!leftover) fs.linkSync(file, previous)
  syncPath(dirname(previous))
  writeDurably(file, SHEBANG + ourBlock() + RUN_PREVIOUS_HOOK, { mode: 0o755 })
}

async function restorePreviousHook(repository: Repository, file: string): Promise<void> {
  const folder = dirname(previousHookPath(file))
  fs.renameSync(previousHookPath(file), file)
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.isSymbolicLink()) fs.rmSync(join(folder, entry.name))
  }
  if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder)
  await stopIgnoring(repository, folder)
}

function previousHookPath(file: string): string {
  return join(`${dirname(file)}.before-hop`, NAME)
}

function ourBlock(): string {
  return fs.readFileSync(packageFile('hooks', NAME), 'latin1').slice(SHEBANG.length)
}

function scriptWithoutOurBlock(file: string): string {
  const text = readScript(file).replace(MARKED_BLOCK, '')
  if (!OPENING_MARK.test(text)) return text
  throw new RefusedError('hook_damaged', `git hop's block in '${file}' has no closing mark`, {
    next: "remove the block by hand, from '# >>> git hop' to its 'fi'",
  })
}

/** Reads as Latin-1, so that a script in any encoding is written back byte for byte. */
function readScript(file: string): string {
  return unlessAbsent(() => fs.readFileSync(file, 'latin1')) ?? ''
}

function isExecutable(file: string): boolean {
  return (fs.statSync(file).mode & 0o100) !== 0
}
