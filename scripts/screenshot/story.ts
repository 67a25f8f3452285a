// An afternoon in a made-up project. The agents are scripted; the checks and landings are real.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { HopProject } from '../../src/hop/hop-project.js'
import { errorCode } from '../../src/system/errors.js'
import * as change from './sources.js'

const MINUTE = 60_000
const command = ['npm', 'test']

export interface Played {
  hop: HopProject
  root: string
  env: NodeJS.ProcessEnv
  /** Starts a landing whose check stays under way, and returns the function that cancels it. */
  startSlowLanding(this: void): () => Promise<unknown>
}

export async function playStory(folder: string): Promise<Played> {
  const root = join(folder, 'courier')
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    GIT_CONFIG_NOSYSTEM: '1',
    HOP_SERVER: 'off',
    npm_config_update_notifier: 'false',
  }
  edit(root, change.first)
  const git = (...args: string[]): unknown => execFileSync('git', args, { cwd: root, env })
  git('init', '-q', '-b', 'main')
  git('config', 'user.name', 'Ada')
  git('config', 'user.email', 'ada@example.com')
  git('add', '-A')
  git('commit', '-q', '-m', 'Start the client')

  const realNow = Date.now
  let behind = 105 * MINUTE
  Date.now = () => realNow() - behind
  const wait = (minutes: number): void => void (behind -= minutes * MINUTE)
  const hop = new HopProject({ cwd: root, env, watch: false })

  async function begin(agent: string, prompt: string) {
    const { attempt, workspace } = await hop.begin({ agent, prompt })
    const state = attempt.id
    wait(4)
    return {
      state,
      edit: (edits: change.Edits) => (edit(workspace, edits), wait(7)),
      check: () => hop.check({ state, command }).catch(unless('check_failed')),
      async land(summary: string, answer?: string) {
        await hop.land({ state, summary, command })
        await hop.complete({ state, summary, answer })
        wait(5)
      },
    }
  }

  const timeouts = await begin(
    'codex',
    'Requests hang for ever when the server stalls. Add a timeout.',
  )
  const docs = await begin('gemini', 'Write a quick start for the README')
  timeouts.edit(change.timeouts)
  await timeouts.land('Time out stalled requests')
  const retries = await begin(
    'claude',
    'Add retries to the client.\nBack off exponentially, and give up after three tries.',
  )
  docs.edit(change.readme)
  const logging = await begin('codex', 'Log each request with its status and duration')
  await docs.land('Add a quick start')
  retries.edit(change.retries)
  await retries.check()
  await hop.prompt({
    from: retries.state,
    prompt: 'A 404 should not be retried: only 429 and 5xx.',
  })
  retries.edit(change.retriesFixed)
  logging.edit(change.logging)
  await logging.check()
  await retries.land(
    'Retry failed requests with backoff',
    'Requests are now tried up to three times on 429 and 5xx, waiting 100 ms and then 200 ms.',
  )
  const paging = await begin('claude', 'Follow Link headers, so that list() returns every page')
  const headers = await begin('gemini', 'Send a User-Agent header with the package version')
  paging.edit(change.paging)
  git('config', 'hop.review', 'true')
  await paging.land('Page through lists').catch(unless('awaiting_review'))
  headers.edit(change.headers)
  await headers.check()
  const cache = await begin('cursor', 'Cache GET responses by ETag')
  cache.edit(change.cache)
  Date.now = realNow

  function startSlowLanding(): () => Promise<unknown> {
    const slow = ['npm', 'run', '-s', 'test:all']
    const { state } = cache
    const landing = hop.land({ state, summary: 'Cache GET responses by ETag', command: slow })
    return () => Promise.allSettled([landing, hop.cancel({ state })])
  }
  return { hop, root, env, startSlowLanding }
}

function unless(code: string): (error: unknown) => void {
  return (error) => {
    if (errorCode(error) !== code) throw error
  }
}

function edit(root: string, edits: change.Edits): void {
  for (const [path, old, text] of edits) {
    const file = join(root, path)
    mkdirSync(dirname(file), { recursive: true })
    const before = existsSync(file) ? readFileSync(file, 'utf8') : ''
    writeFileSync(file, old === null ? before + text : before.replace(old, () => text))
  }
}
