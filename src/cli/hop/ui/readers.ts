// How each part of the live page is read, and how to tell cheaply that it has changed. Only the
// turns are read under a lock, and only after their store has changed.
import { readHead } from '../../../git/refs/read.js'
import { openRepository } from '../../../git/repository/repository.js'
import { findProject } from '../../../hop/open-project.js'
import { findRoot, type Project } from '../../../hop/project.js'
import { queueView } from '../../../hop/views/queue.js'
import { boardRows, headingOf } from '../../../hop/views/report.js'
import { diffOutlines } from '../../../hop/views/report-diffs.js'
import { StateRowReader } from '../../../hop/views/state-rows.js'
import { Stories } from '../../../hop/views/stories.js'
import { storeFolderOf } from '../../../hyperion/store/store.js'
import { LruCache } from '../../../system/lru-cache.js'
import { statStamp } from '../../../system/read-file.js'
import type { Context } from '../../command.js'
import type { Parts, Tables } from '../../report/parts.js'
import type { Reader } from './feed.js'
import { Timeline } from './turns.js'
import { WorkspaceWatch } from './workspace-watch.js'

const MAX_OUTLINES = 5000
const NO_TABLES: Tables = { prompts: {}, answers: {}, evidence: {}, diffs: [] }

export class Readers {
  readonly all: Reader[] = [
    { name: 'heading', stamp: () => this.heading(), read: () => this.heading() },
    { name: 'board', stamp: () => this.boardStamp(), read: () => this.board() },
    { name: 'graph', stamp: () => this.graphStamp(), read: () => this.graph() },
    { name: 'queue', stamp: () => this.queue(), read: () => this.queue() },
    { name: 'turns', stamp: () => this.turnsStamp(), read: () => this.timeline.read() },
  ]

  private readonly workspaces = new WorkspaceWatch()
  private readonly outlines = new LruCache<Tables['diffs'][number]>(MAX_OUTLINES)
  /** The checks of the board and of the graph, with the output that the page is not sent. */
  private readonly evidence = new Map<string, Tables['evidence']>()
  private readonly stateRows = new StateRowReader()
  private readonly timeline: Timeline

  constructor(
    private readonly context: Context,
    private readonly limit: number,
  ) {
    this.timeline = new Timeline(context)
  }

  outputOf(evidenceId: string): string | undefined {
    const table = [...this.evidence.values()].find((each) => Object.hasOwn(each, evidenceId))
    return table?.[evidenceId]!.output
  }

  /** Undefined until Hop is set up. */
  private project(): Promise<Project | undefined> {
    return findProject({ ...this.context, statusReader: this.workspaces.statusReader })
  }

  private heading(): Parts['heading'] {
    return headingOf(findRoot(this.context))
  }

  private async boardStamp(): Promise<unknown> {
    const project = await this.project()
    if (!project) return null
    // A running check writes its output into hop.db all the time, which does not concern the board.
    const { entries, check } = queueView(project)
    const records = check ? project.audit.newest() : project.database.changeStamp()
    const { repository } = project
    const lastFetch = statStamp(`${repository.gitDir}/FETCH_HEAD`)
    return [records, entries, readHead(repository), lastFetch, await this.workspaces.stamp(project)]
  }

  private async board(): Promise<Parts['board']> {
    const project = await this.project()
    if (!project) return { ...NO_TABLES, attempts: [], branches: [], branchesBehind: [] }
    const stories = new Stories()
    const rows = await boardRows(project, stories).finally(() => this.workspaces.forgetStamp())
    return { ...rows, ...(await this.tablesOf('board', project, stories)) }
  }

  private async graphStamp(): Promise<unknown> {
    const project = await this.project()
    return project && [project.audit.newest(), readHead(project.repository).ref]
  }

  private async graph(): Promise<Parts['graph']> {
    const project = await this.project()
    if (!project) return { ...NO_TABLES, states: [], more: false }
    const stories = new Stories()
    const rows = this.stateRows.read(project, stories, this.limit)
    return { ...rows, ...(await this.tablesOf('graph', project, stories)) }
  }

  private async tablesOf(
    part: string,
    project: Project,
    { texts, pairs }: Stories,
  ): Promise<Tables> {
    const outlines = pairs.map((pair) => this.outlines.peek(pair.join()))
    const missing = pairs.filter((_, index) => !outlines[index])
    const made = await diffOutlines(project.repository, missing)
    const diffs = pairs.map((pair, at) =>
      this.outlines.set(pair.join(), outlines[at] ?? made.shift()!),
    )
    this.evidence.set(part, texts.evidence)
    const runs = Object.values(texts.evidence).map(
      (run) => [run.id, { ...run, output: '' }] as const,
    )
    return { ...texts, evidence: Object.fromEntries(runs), diffs }
  }

  private async queue(): Promise<Parts['queue']> {
    const project = await this.project()
    return project ? queueView(project) : { entries: [] }
  }

  private turnsStamp(): unknown {
    const database = `${storeFolderOf(openRepository(this.context))}/store.db`
    return [database, `${database}-wal`].map(statStamp)
  }
}
