// Takes out what was installed into other programs' files: Git's, and the agents'.
import { join } from 'node:path'
import type { Repository } from '../../git/repository/repository.js'
import { gitText } from '../../git/repository/run.js'
import { toCommandError } from '../../system/errors.js'
import { revokeAccess } from '../access/access.js'
import { AGENT_NAMES, AGENTS } from '../agents.js'
import { callerAtTop } from '../caller-at-top.js'
import { manageCheckoutHook } from '../checkout-hook.js'
import { stateOfCopy } from '../checksummed-copy.js'
import { turnHookFormat, worktreeHookFormat } from '../hook-formats.js'
import { manageAgentHooks } from '../hook-settings.js'
import { deleteInstalled, isTracked, stopIgnoring } from '../installed-files.js'
import { skillFilesIn, skillText } from '../skill.js'
import type { Checkout } from './installation.js'

/** What an uninstall has done, in words. */
export interface Tally {
  removed: string[]
  /** What it could not take out, each with the reason. */
  left: string[]
}

/** Removes a checkout's hooks, access and skill. One file that cannot be edited stops no other. */
export async function removeAgentSetup(
  { repository, home }: Checkout,
  tally: Tally,
): Promise<void> {
  const { root, env } = repository
  const caller = callerAtTop(repository)
  const step = (remove: () => Promise<unknown>): Promise<unknown> =>
    remove().catch((error: unknown) => tally.left.push(toCommandError(error).message))

  for (const format of [...AGENT_NAMES.map(turnHookFormat), worktreeHookFormat()]) {
    const { title } = AGENTS[format.agent]
    await step(async () => {
      const { changed, file } = await manageAgentHooks(caller, 'uninstall', format, 'project')
      if (changed) tally.removed.push(`the hooks in ${file}`)
      await stopIgnoring(repository, file)
      const global = await manageAgentHooks(caller, 'status', format, 'global')
      if (global.state === 'absent') return
      tally.left.push(`${title}'s hooks in '${global.file}' serve every repository, this one too`)
    })
  }
  for (const agent of AGENT_NAMES) {
    await step(async () => {
      const files = await revokeAccess({ env, repository, home }, agent)
      tally.removed.push(...files.map((file) => `the access in ${file}`))
    })
  }
  for (const file of skillFilesIn(root, AGENT_NAMES))
    await step(() => removeSkill(repository, file, tally))
  await step(async () => {
    const { file, manual, shared, state } = await manageCheckoutHook(repository, 'status')
    if (state === 'absent') return
    if (manual) tally.left.push(`${manual.owner} owns '${manual.file}', which calls git hop`)
    else if (shared) tally.left.push(`other repositories may share the hook '${file}'`)
    else {
      await manageCheckoutHook(repository, 'uninstall')
      tally.removed.push(`the hook in ${file}`)
    }
  })
}

async function removeSkill(repository: Repository, file: string, tally: Tally): Promise<void> {
  const state = stateOfCopy(file, skillText())
  if (state === 'absent') return stopIgnoring(repository, file)
  if (state === 'edited') tally.left.push(`'${file}' was edited`)
  else if (await isTracked(repository, file)) tally.left.push(`the repository tracks '${file}'`)
  else {
    await deleteInstalled(file, repository)
    tally.removed.push(file)
  }
}

/** Removes the `hop` and `hyperion` sections of the repository's own config, and tells each value. */
export async function removeSettings(repository: Repository, tally: Tally): Promise<void> {
  const config = ['config', '--file', join(repository.commonDir, 'config')]
  const list = [...config, '-z', '--get-regexp', '^(hop|hyperion)\\.']
  const settings = (await gitText(repository, list, { expect: [1] })).split('\0').slice(0, -1)
  // Git lists each setting as its key, and then its value after a line break.
  const keys = settings.map((setting) => setting.split('\n', 1)[0]!)
  const sections = new Set(keys.map((key) => key.slice(0, key.lastIndexOf('.'))))
  for (const section of sections)
    await gitText(repository, [...config, '--remove-section', section])
  tally.removed.push(...settings.map((setting) => `the setting ${setting.replace('\n', ' = ')}`))
}
