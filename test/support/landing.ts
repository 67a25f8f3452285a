// What the tests of landing share: a project, proposals made as an agent would, and interference.
import fs from 'node:fs'
import { join, resolve } from 'node:path'
import { openProject } from '../../src/hop/open-project.js'
import { LocalStatusReader } from '../../src/worktree/status/local-status.js'
import { type Place, Sandbox } from './sandbox.js'

/** Twenty numbered lines, so that distant edits merge. */
export const LINES = Array.from({ length: 20 }, (_, n) => `line ${n + 1}\n`).join('')

export function setUp(t, files: Record<string, string> = { a: LINES, b: 'b\n', c: 'c\n' }) {
  const sandbox = new Sandbox(t)
  return { sandbox, repo: sandbox.repo(files) }
}

/** Begins an attempt, runs `script` in its workspace, and proposes. */
export function propose(repo: Place, script: string, summary = 'Change', ...begin: string[]) {
  const workspace = repo.cd(repo.hop('begin', ...begin, 'a prompt').workspace)
  workspace.sh(script)
  return { id: workspace.hop('propose', '--summary', summary).proposal.id, workspace }
}

export function landed(repo: Place, script: string, summary = 'Change') {
  return repo.hop('land', propose(repo, script, summary).id).state
}

/** Plain Git shows the accepted head, and just this status. */
export function assertSettled(t, repo: Place, status = '') {
  t.equal(repo.git('status', '--porcelain'), status, 'git status')
  t.equal(repo.git('rev-parse', 'HEAD'), repo.git('rev-parse', 'refs/hop/accepted'), 'at the head')
  t.same(
    fs.readdirSync(repo.git('rev-parse', '--absolute-git-dir')).filter((n) => /lock|draft/.test(n)),
    [],
    'nothing is left locked',
  )
}

export function assertRefused(t, result, code: string, status = 23) {
  t.same([result.status, result.error?.code], [status, code], result.error?.message ?? code)
}

/** The files, branches, HEAD and index. */
export function snapshot(repo: Place) {
  return {
    files: repo.picture(),
    refs: repo.git('for-each-ref', 'refs/heads') + repo.read('.git/HEAD'),
    index: repo.git('ls-files', '--stage', '-v'),
  }
}

/** Runs the quoted commands of a `next`, by their positions in it. */
export function follow(repo: Place, next: string, ...positions: number[]) {
  const commands = [...next.matchAll(/'(git [^']+)'/g)].map((match) => match[1])
  for (const position of positions) repo.sh(commands[position])
}

/** Leaves a landing's files in the root with the branch behind, as another command's lock does. */
export function landBehindLock(repo: Place, proposal: string) {
  repo.write({ '.git/index.lock': '' })
  const data = repo.hop('land', proposal)
  fs.rmSync(repo.path('.git/index.lock'))
  return data
}

/**
 * Runs git-hop with a `git` that, the first time its arguments match `pattern`, runs `script` in
 * the root after doing its own work. There, `$HOP` is the process id of git-hop.
 */
export function interfering(repo: Place, pattern: string, script: string, ...args: string[]) {
  const folder = fs.mkdtempSync(join(repo.env.HOME, 'shim-'))
  const git = repo.sh('command -v git')
  fs.writeFileSync(join(folder, 'script'), script)
  fs.writeFileSync(
    join(folder, 'git'),
    `#!/bin/sh
    case "$*" in ${pattern}) ;; *) exec '${git}' "$@" ;; esac
    '${git}' "$@" || exit
    mkdir '${folder}/done' 2>/dev/null || exit 0
    cd '${repo.root}' && exec env -i HOP=$PPID HOME="$HOME" PATH='${repo.env.PATH}' HOP_SERVER=off \\
      bash -e '${folder}/script' >&2 </dev/null`,
    { mode: 0o755 },
  )
  // Git would put its own folder first on the PATH, so git-hop is run directly.
  const ran = repo
    .withEnv({ PATH: `${folder}:${repo.env.PATH}` })
    .run('git-hop', ['--json', ...args])
  if (!fs.existsSync(join(folder, 'done'))) throw new Error(`git never ran with ${pattern}`)
  return { status: ran.status, ...(ran.stdout ? JSON.parse(ran.stdout) : {}) }
}

/** Runs git-hop, and kills it as it renames something to `path`, or writes it. */
export function killedAt(repo: Place, when: 'BEFORE' | 'AFTER', path: string, ...args: string[]) {
  const { status, stderr } = repo
    .withEnv({
      NODE_OPTIONS: `--require "${join(import.meta.dirname, 'kill-at-rename.cjs')}"`,
      [`KILL_${when}_RENAME`]: resolve(repo.root, path),
    })
    .run('git-hop', args)
  if (status !== null) throw new Error(`it was not killed at '${path}': ${stderr}`)
}

/** The engine's own view, for tests that call it directly. */
export function projectOf(repo: Place) {
  return openProject({
    cwd: repo.root,
    env: repo.env,
    statusReader: new LocalStatusReader({ watch: false }),
  })
}

/** Each lands a proposal that writes `b`, `c` and `new`, and is killed after that step. */
export const KILLS = {
  'the acceptance': (repo, id) =>
    killedAt(repo, 'BEFORE', '.git/hop-refs/note~refs~hop~accepted', 'land', id),
  'some files': (repo, id) => killedAt(repo, 'AFTER', 'b', 'land', id),
  'all files': (repo, id) => killedAt(repo, 'AFTER', 'new', 'land', id),
  'the marker': (repo, id) => interfering(repo, '*--info-only*', 'kill -9 $HOP', 'land', id),
  'the ref': (repo, id) => killedAt(repo, 'BEFORE', '.git/index', 'land', id),
  'the index': (repo, id) => killedAt(repo, 'AFTER', '.git/index', 'land', id),
}
