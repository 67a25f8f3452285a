// Verifies all that Hop keeps. Later examinations rely on earlier ones, so repairs go in that order
// too. No repair deletes anything that might exist nowhere else.
import { join } from 'node:path'
import { describeBackend } from '../../../git/backend/backend.js'
import { CommandError, errorCode, ProofError, toCommandError } from '../../../system/errors.js'
import { plural } from '../../../system/wording.js'
import { openProject } from '../../open-project.js'
import {
  findRoot,
  type Host,
  type Project,
  recordsFolder,
  requireWriteAccess,
} from '../../project.js'
import { damaged, examineDatabase, examineFolder } from './database.js'
import { type Examination, type Finding, type Repairable, RUN_REPAIR } from './finding.js'
import { examineMirror, examinePins } from './refs.js'
import { examineRoot } from './root.js'
import { examineStates } from './states.js'
import { examineWorktrees } from './worktrees.js'

export interface Diagnosis {
  /** How many states were verified. */
  states: number
  /** What reads and writes Git's objects here, and why. */
  backend: Awaited<ReturnType<typeof describeBackend>>
  problems: Finding[]
  notes: Finding[]
  repaired: Finding[]
}

const EXAMINATIONS: Examination[] = [
  examineFolder,
  examineDatabase,
  examinePins,
  examineRoot,
  examineMirror,
  examineWorktrees,
  examineStates,
]
const MAX_PROBLEMS_SHOWN = 20

/** Throws if a problem remains, with the Diagnosis as the error's `data`. */
export async function doctor(host: Host, { repair = false } = {}): Promise<Diagnosis> {
  const backend = await describeBackend(findRoot(host))
  const diagnosis: Diagnosis = { states: 0, backend, problems: [], notes: [], repaired: [] }
  const record = (findings: Repairable[]): void => {
    for (const each of findings) diagnosis[`${each.severity}s`].push(plain(each))
  }
  try {
    const project = await openProject(host)
    if (repair) requireWriteAccess(project.repository)
    for (const examine of EXAMINATIONS) {
      const found = await examine(project)
      record(repair ? await repairAll(project, examine, found, diagnosis.repaired) : found)
      if (found.some(({ code }) => code === 'database_damaged')) throw unhealthy(diagnosis)
    }
    diagnosis.states = project.states.count()
  } catch (error) {
    if (errorCode(error) !== 'database_damaged') throw error
    const { message } = toCommandError((error as Error).cause)
    record([damaged(join(recordsFolder(findRoot(host)), 'hop.db'), message)])
  }
  if (diagnosis.problems.length > 0) throw unhealthy(diagnosis)
  return diagnosis
}

/** Runs the repairs, and returns what a second examination still finds. */
async function repairAll(
  project: Project,
  examine: Examination,
  found: Repairable[],
  repaired: Finding[],
): Promise<Repairable[]> {
  const repairable = found.filter(({ repair }) => repair)
  if (repairable.length === 0) return found
  const failures = new Map<string, CommandError>()
  for (const finding of repairable) {
    try {
      await finding.repair!()
    } catch (error) {
      failures.set(finding.message, toCommandError(error))
    }
  }
  const remaining = await examine(project)
  const stays = new Set(remaining.map(({ message }) => message))
  repaired.push(...repairable.filter(({ message }) => !stays.has(message)).map(plain))
  return remaining.map((finding) => {
    const failure = failures.get(finding.message)
    if (!failure) return finding
    return { ...finding, message: `${finding.message}, and ${failure.message}`, next: failure.next }
  })
}

function plain({ severity, code, message, next }: Finding): Finding {
  return { severity, code, message, next }
}

function unhealthy(diagnosis: Diagnosis): CommandError {
  const { problems, repaired } = diagnosis
  const nexts = new Set(problems.map(({ next }) => next))
  const lines = problems
    .slice(0, MAX_PROBLEMS_SHOWN)
    .flatMap(({ message, next }) => [`  ${message}`, ...(nexts.size > 1 ? [`    ${next}`] : [])])
  if (problems.length > MAX_PROBLEMS_SHOWN) lines.push('  and more, which --json lists')
  const besides = repaired.length > 0 ? `, besides ${repaired.length} now repaired` : ''
  const message = [`found ${plural(problems.length, 'problem')}${besides}`, ...lines].join('\n')
  const disproves = problems.some(({ code }) => ['digest_mismatch', 'proof_invalid'].includes(code))
  return new (disproves ? ProofError : CommandError)('unhealthy', message, {
    next: nexts.has(RUN_REPAIR) ? RUN_REPAIR : problems[0]!.next,
    data: diagnosis,
  })
}
