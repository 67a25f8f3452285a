// `git hop run`: one prompt, several attempts at once, each checked. Nothing is proposed, since a
// summary becomes a commit message, and a prompt must never reach one.
import { CheckFailedError, CommandError, toCommandError, UsageError } from '../../system/errors.js'
import { closeIfUnfinished } from '../attempts/close.js'
import type { Started } from '../attempts/start.js'
import { checkCommands } from '../checks/run-check.js'
import { openProject } from '../open-project.js'
import type { Host, Project } from '../project.js'
import { isUnfinished } from '../store/attempts.js'
import { compare, type ComparedAttempt } from '../views/compare.js'
import { runCaptured } from '../workspaces/provision/captured-run.js'
import { environmentFor } from '../workspaces/provision/environment.js'
import { begin } from './begin.js'
import { check } from './check.js'
import { checkpoint } from './checkpoint.js'
import { prompt } from './prompt.js'

export const MAX_RIVALS = 8
const PROMPT_WORD = '{prompt}'

export interface RunOptions {
  prompt: string
  /** The agent. It gets the prompt in place of a word `{prompt}`, or else on standard input. */
  command: readonly string[]
  /** How many attempts. Default: 1. */
  count?: number
  /** A shell command, which runs as well as `hop.check`. */
  check?: string
  /** The agent's name, for the record. By default, that of its program. */
  agent?: string
  onto?: string
  /** Receives the output of the agents and their checks. Attempts count from 0. */
  onOutput?: (text: string, attempt: number) => void
}

interface Result {
  /** The exit code of the agent, not of the check. */
  exitCode: number
  durationMs: number
  /** Why its work could not be saved or checked. */
  error: string | null
}

export interface Ran {
  attempts: (ComparedAttempt & Result)[]
  notes: string[]
}

/** Runs the agents. Unless one succeeds and passes its check, throws with the result as `data`. */
export async function runRivals(host: Host, options: RunOptions): Promise<Ran> {
  const { count = 1, command, onto, onOutput } = options
  refuseBadOptions(count, options)
  const asked = { prompt: options.prompt, agent: options.agent ?? command[0]!.split('/').at(-1) }
  const first = await begin(host, { ...asked, onto, onOutput: (text) => onOutput?.(text, 0) })
  const project = await openProject(host)
  const started: Started[] = [first]
  while (started.length < count) {
    const rival = { ...asked, from: first.prompt.id, newAttempt: true }
    started.push(
      await prompt(project, { ...rival, onOutput: (text) => onOutput?.(text, started.length) }),
    )
  }

  const runs = started.map((each, index) =>
    runOne(project, each, options, (text) => onOutput?.(text, index)),
  )
  // Even after Ctrl-C, every agent has ended before this returns.
  await Promise.allSettled(runs)
  const results = await Promise.all(runs)
  const { attempts } = await compare(project, { states: started.map(({ attempt }) => attempt.id) })
  const ran = {
    attempts: results.map((result, index) => ({ ...attempts[index]!, ...result })),
    notes: [...new Set(started.flatMap(({ notes }) => notes))],
  }
  refuseAllFailed(ran)
  return ran
}

async function runOne(
  project: Project,
  { attempt, workspace }: Started,
  options: RunOptions,
  onOutput: (text: string) => void,
): Promise<Result> {
  const { command, prompt } = options
  onOutput(`'${attempt.name}' starts in '${workspace}'\n`)
  const { exitCode, durationMs, output } = await runCaptured(project, workspace, {
    argv: command.map((word) => (word === PROMPT_WORD ? prompt : word)),
    input: command.includes(PROMPT_WORD) ? undefined : prompt,
    env: environmentFor(project, workspace, attempt),
    timeoutMs: undefined,
    onOutput,
  })
  // An agent that knows Hop may have given its answer to `complete`.
  if (output.trim() && !project.attempts.answerOf(attempt.id))
    project.attempts.setAnswer(attempt.id, output.trim())
  try {
    const failure = { status: 'failed', summary: `The agent exited with ${exitCode}` } as const
    if (exitCode === 0) await saveAndCheck(project, attempt.id, options, onOutput)
    else await closeIfUnfinished(project, attempt, failure)
  } catch (error) {
    const { code, message } = toCommandError(error)
    if (code === 'interrupted') throw error
    if (code !== 'check_failed') return { exitCode, durationMs, error: message }
  }
  return { exitCode, durationMs, error: null }
}

async function saveAndCheck(
  project: Project,
  id: string,
  options: RunOptions,
  onOutput: (text: string) => void,
): Promise<void> {
  // An agent that knows Hop may have completed the attempt itself.
  const attempt = project.attempts.get(id)
  const state = isUnfinished(attempt)
    ? (await checkpoint(project, { state: id })).state.id
    : attempt.headId
  const given = options.check ? ['sh', '-c', options.check] : []
  for (const command of checkCommands(project.config, given)) {
    await check(project, { state, command, onOutput })
  }
}

function refuseBadOptions(count: number, { command, check }: RunOptions): void {
  const refuse = (message: string, next: string): never => {
    throw new UsageError('usage', message, { next })
  }
  if (!command[0]) refuse('the agent is missing', "name it last, as in '-- claude -p'")
  if (check?.trim() === '') refuse('the check is empty', "give a command, as in --check 'npm test'")
  if (!Number.isInteger(count) || count < 1 || count > MAX_RIVALS) {
    refuse(`cannot run '${count}' attempts`, `ask for 1 to ${MAX_RIVALS}`)
  }
}

function refuseAllFailed(data: Ran): void {
  const finished = data.attempts.filter(({ exitCode, error }) => exitCode === 0 && !error)
  if (finished.some(({ verdict }) => verdict !== 'failed')) return
  const next = `see what happened with 'git hop state ${(finished[0] ?? data.attempts[0])!.attempt.name}'`
  throw finished.length > 0
    ? new CheckFailedError('check_failed', 'no attempt passed its check', { next, data })
    : new CommandError('agent_failed', 'every attempt failed', { next, data })
}
