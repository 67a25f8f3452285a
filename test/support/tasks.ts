// Tasks that run in this process, for tests whose subject is not the command line.
import { begin } from '../../src/hop/commands/begin.js'
import { doctor } from '../../src/hop/commands/doctor/doctor.js'
import { land } from '../../src/hop/commands/land.js'
import { refresh } from '../../src/hop/commands/refresh.js'
import { projectOf } from './landing.js'
import { hostOf } from './queue.js'
import type { Place } from './sandbox.js'

/** Begins an attempt, runs `script` in its workspace, and returns the workspace. */
export async function task(repo: Place, script = ':') {
  const workspace = repo.cd((await begin(hostOf(repo), { prompt: 'a task' })).workspace)
  workspace.sh(script)
  return workspace
}

export async function landIn(workspace: Place, options = {}) {
  return land(await projectOf(workspace), { summary: 'Change', ...options })
}

export async function landTask(repo: Place, script: string, options = {}) {
  return landIn(await task(repo, script), options)
}

export async function refreshIn(workspace: Place) {
  return refresh(await projectOf(workspace))
}

/** The error with which a command fails, as plain data. */
export function failure(running: Promise<unknown>) {
  return running.then(
    () => Promise.reject(new Error('the command did not fail')),
    ({ code, exitCode, message, next, data }) => ({ code, exitCode, message, next, data }),
  )
}

/** Lands a workspace's work, which must conflict, and returns the reconciliation's workspace. */
export async function reconcile(workspace: Place) {
  const error = await failure(landIn(workspace))
  if (error.code !== 'conflict') throw new Error(error.message)
  return { error, there: workspace.cd(error.data.reconciliation.workspace) }
}

/** The codes of the notes of `git hop doctor`, which throws if it finds a problem. */
export async function findings(repo: Place) {
  return (await doctor(hostOf(repo))).notes.map(({ code }) => code)
}
