// All that the report's page shows. What several states share is held once and named by a key.
import { basename, relative } from 'node:path'
import type { TreePair } from '../../git/diff/patches.js'
import { branchName } from '../../git/refs/branch-name.js'
import { readHead } from '../../git/refs/read.js'
import type { Project } from '../project.js'
import type { Evidence } from '../store/evidence.js'
import type { Prompt } from '../store/prompts.js'
import type { State } from '../store/state-format.js'
import { board, type BoardRow } from './board.js'
import { type Check, evidenceOf } from './evidence.js'
import { graph, type GraphNode } from './graph.js'
import { promptsBehind } from './prompts.js'
import { type ShownDiff, shownDiffs } from './report-diffs.js'
import { shownChangeOf } from './select.js'

const REPORT_VERSION = 1
const LONGEST_TEXT = { prompt: 16_000, answer: 8000, output: 8000 }

export interface ReportOptions {
  /** How many of the newest states it holds. Default: 1,000. With 0 there is no limit. */
  limit?: number
}

/** What a click on a state or an attempt shows. */
export interface Story {
  promptIds: string[]
  checks: Pick<Check, 'id' | 'on'>[]
  /** A position in `diffs`; null if nothing changed. */
  diff: number | null
}

export interface Report {
  version: number
  name: string
  branch: string | null
  createdAt: number
  attempts: (Omit<BoardRow, 'evidence'> & Story)[]
  states: (GraphNode & Story)[]
  more: boolean
  prompts: Record<string, Prompt>
  /** The agents' final answers, by attempt id. */
  answers: Record<string, string>
  evidence: Record<string, Evidence>
  diffs: ShownDiff[]
}

export async function report(
  project: Project,
  { limit = 1000 }: ReportOptions = {},
): Promise<Report> {
  const { root } = project.repository
  const { states, more } = graph(project, { limit })
  const { attempts } = await board(project)
  const shared: Pick<Report, 'prompts' | 'answers' | 'evidence'> = {
    prompts: {},
    answers: {},
    evidence: {},
  }
  const pairs = new Map<string, { pair: TreePair; position: number }>()

  function detailsOf(state: State, checks: Check[], pair: TreePair): Story {
    const prompts = promptsBehind(project, state)
    for (const prompt of prompts) {
      shared.prompts[prompt.id] ??= { ...prompt, text: shortened(prompt.text, 'prompt') }
    }
    for (const check of checks) {
      shared.evidence[check.id] ??= { ...check, output: shortened(check.output, 'output') }
    }
    const answer = project.attempts.answerOf(state.attemptId)
    if (answer) shared.answers[state.attemptId!] ??= shortened(answer, 'answer')
    const key = pair.join()
    if (pair[0] !== pair[1] && !pairs.has(key)) pairs.set(key, { pair, position: pairs.size })
    return {
      promptIds: prompts.map(({ id }) => id),
      checks: checks.map(({ id, on }) => ({ id, on })),
      diff: pairs.get(key)?.position ?? null,
    }
  }

  const { ref } = readHead(project.repository)
  return {
    version: REPORT_VERSION,
    name: basename(root),
    branch: ref ? branchName(ref) : null,
    createdAt: Date.now(),
    attempts: attempts.map(({ evidence, ...row }) => ({
      ...row,
      workspace: row.workspace && relative(root, row.workspace),
      ...detailsOf(project.states.get(row.attempt.headId), evidence, [row.baseTree, row.tree]),
    })),
    states: states.map((node) => ({
      ...node,
      ...detailsOf(node, evidenceOf(project, node), shownChangeOf(project, node)),
    })),
    more,
    ...shared,
    diffs: await shownDiffs(
      project.repository,
      [...pairs.values()].map(({ pair }) => pair),
    ),
  }
}

function shortened(text: string, kind: keyof typeof LONGEST_TEXT): string {
  const half = LONGEST_TEXT[kind] / 2
  const omitted = text.length - 2 * half
  if (omitted <= 0) return text
  return `${text.slice(0, half)}\n[${omitted} characters left out]\n${text.slice(-half)}`
}
