// Git's post-checkout hook, installed as a guest.
//
// In a shell script we own one marked block, right after the first line. Any other hook (another
// language, a symlink, one that is switched off) moves unchanged to a folder beside the hooks, and
// our script hands over to it. There it keeps its name, its depth and links to its neighbours, since
// hooks find their parts by all three.
import * as fs from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { readConfig } from '../git/repository/config.js'
import type { Repository } from '../git/repository/repository.js'
import { syncPath, writeDurably } from '../system/durable.js'
import { CommandError, RefusedError, unlessAbsent } from '../system/errors.js'
import { packageFile } from '../system/package.js'
import { isTracked, keepOutOfGit, rewriteFile, stopIgnoring } from './guest-files.js'
import type { HookState } from './hook-entries.js'
import { type HookManager, managerOf } from './hook-managers.js'

export interface CheckoutHook {
  file: string
  state: HookState
  changed: boolean
  /** The hooks' folder is outside the repository, so others may use it too. */
  shared: boolean
  /** Where the hook that was there before is kept. */
  previous?: string
  /** Set when the hook is not ours to edit: what the user has to add. */
  manual?: HookManager
}

const NAME = 'post-checkout'
const SHEBANG = '#!/bin/sh\n'
const SHELL_SCRIPT = /^#! ?(\S*\/env +|\S*\/)(ba|da|k|z)?sh( [^\r\n]*)?\n/
const OPENING = /^# >>> git hop\b/m
const BLOCK = /^# >>> git hop\b[^]*?^# <<< git hop\r?(\n|$)/m
const HAND_OVER = `# The hook that was here before git hop's.
previous="$(dirname "$0").before-hop/${NAME}"
if test -x "$previous"; then exec "$previous" "$@"; fi
`

export async function checkoutHookStatus(repository: Repository): Promise<CheckoutHook> {
  const named = (await readConfig(repository)).path('core.hooksPath')
  const folder = named ? resolve(repository.root, named) : join(repository.commonDir, 'hooks')
  const file = join(folder, NAME)
  const within = (top: string): boolean => `${folder}/`.startsWith(`${top}/`)
  const common = {
    file,
    changed: false,
    shared: ![repository.root, repository.commonDir].some(within),
  }
  const text = scriptIn(file)
  const tracked = await isTracked(repository, file)
  const manual =
    tracked || !OPENING.test(text) ? managerOf(repository, file, text, tracked) : undefined
  if (manual) return { ...common, manual, state: manual.added ? 'installed' : 'absent' }
  const current = text.includes(ourBlock()) && isRunnable(file)
  return {
    ...common,
    state: current ? 'installed' : OPENING.test(text) ? 'outdated' : 'absent',
    previous: text.includes(HAND_OVER) ? asideOf(file) : undefined,
  }
}

export async function installCheckoutHook(repository: Repository): Promise<CheckoutHook> {
  const before = await checkoutHookStatus(repository)
  if (before.manual || before.state === 'installed') return before
  const { file } = before
  if (unlessAbsent(() => fs.statSync(dirname(file)))?.isDirectory() === false) {
    throw new CommandError(
      'hooks_disabled',
      `core.hooksPath names '${dirname(file)}', so Git runs no hooks`,
      {
        next: 'unset core.hooksPath, or go without: the next git hop command catches up by itself',
      },
    )
  }
  const text = withoutBlock(file)
  const present = unlessAbsent(() => fs.lstatSync(file))
  const editable = present?.isFile() && isRunnable(file) && SHELL_SCRIPT.test(text)
  if (!present) await keepOutOfGit(repository, file)
  if (present && !editable && before.state === 'absent') await setAside(repository, file)
  else {
    const script = (present ? text : SHEBANG).replace(/\n/, () => `\n${ourBlock()}`)
    rewriteFile(file, Buffer.from(script, 'latin1'), 0o755)
    if (!isRunnable(file)) fs.chmodSync(file, 0o755)
  }
  return { ...(await checkoutHookStatus(repository)), changed: true }
}

export async function uninstallCheckoutHook(repository: Repository): Promise<CheckoutHook> {
  const before = await checkoutHookStatus(repository)
  if (before.manual || before.state === 'absent') return before
  const { file } = before
  const text = withoutBlock(file)
  if (text === SHEBANG + HAND_OVER && unlessAbsent(() => fs.lstatSync(asideOf(file)))) {
    await bringBack(repository, file)
  } else if (text === SHEBANG) {
    fs.rmSync(file)
    await stopIgnoring(repository, file)
  } else {
    rewriteFile(file, Buffer.from(text, 'latin1'), 0o755)
  }
  return { ...(await checkoutHookStatus(repository)), changed: true }
}

/** The hook has its second name before the first is replaced, so a kill loses nothing. */
async function setAside(repository: Repository, file: string): Promise<void> {
  const aside = asideOf(file)
  const kept = unlessAbsent(() => fs.lstatSync(aside))
  if (kept && kept.ino !== fs.lstatSync(file).ino) {
    throw new RefusedError('hook_in_the_way', `an earlier hook is still kept in '${aside}'`, {
      next: 'move it away, or merge it into the present hook',
    })
  }
  await keepOutOfGit(repository, dirname(aside))
  fs.mkdirSync(dirname(aside), { recursive: true })
  for (const name of fs.readdirSync(dirname(file))) {
    const link = join(dirname(aside), name)
    if (name === NAME || name.endsWith('.sample') || unlessAbsent(() => fs.lstatSync(link)))
      continue
    fs.symlinkSync(join('..', basename(dirname(file)), name), link)
  }
  if (!kept) fs.linkSync(file, aside)
  syncPath(dirname(aside))
  writeDurably(file, SHEBANG + ourBlock() + HAND_OVER, { mode: 0o755 })
}

async function bringBack(repository: Repository, file: string): Promise<void> {
  const folder = dirname(asideOf(file))
  fs.renameSync(asideOf(file), file)
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.isSymbolicLink()) fs.rmSync(join(folder, entry.name))
  }
  if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder)
  await stopIgnoring(repository, folder)
}

function asideOf(file: string): string {
  return join(`${dirname(file)}.before-hop`, NAME)
}

function ourBlock(): string {
  return fs.readFileSync(packageFile('hooks', NAME), 'latin1').slice(SHEBANG.length)
}

function withoutBlock(file: string): string {
  const text = scriptIn(file).replace(BLOCK, '')
  if (!OPENING.test(text)) return text
  throw new RefusedError('hook_damaged', `git hop's block in '${file}' has no closing mark`, {
    next: "remove the block by hand, from '# >>> git hop' to its 'fi'",
  })
}

/** Byte for byte, whatever its encoding. */
function scriptIn(file: string): string {
  return unlessAbsent(() => fs.readFileSync(file, 'latin1')) ?? ''
}

function isRunnable(file: string): boolean {
  return (fs.statSync(file).mode & 0o100) !== 0
}
