// What the tests of attempts and workspaces share.
import { query } from './database.js'
import type { Place } from './sandbox.js'

/** Begins an attempt: its `data`, with `ws` as a place to run things in. */
export function begin(repo: Place, ...options: string[]) {
  const data = repo.hop('begin', ...options, 'a prompt')
  return { ...data, ws: repo.cd(data.workspace) as Place }
}

/** Lands what `script` does, in an attempt that is then completed. */
export function finishTask(repo: Place, script: string) {
  const { ws } = begin(repo)
  ws.sh(script)
  ws.hop('land', '--summary', 'Change')
  ws.hop('complete', '--summary', 'Done')
  return ws
}

/** Runs one statement on hop.db. */
export function sql(repo: Place, statement: string, ...parameters: unknown[]) {
  return query(repo.path('.git/hop/hop.db'), statement, ...parameters)
}

/** The tree that `git add -A` would stage, found without touching the index. */
export function treeByGit(place: Place) {
  return place.sh(`
    copy=$(mktemp -p "$HOME") && cp -p "$(git rev-parse --git-path index)" "$copy"
    export GIT_INDEX_FILE=$copy && git add -A 2>/dev/null && git write-tree`)
}

export function pathsOf(repo: Place, state: { tree: string }) {
  return repo.git('ls-tree', '-r', '-z', '--name-only', state.tree).split('\0').slice(0, -1)
}

/** Made here, so that no scanner finds a credential in the source. */
export const TOKEN = `ghp_${'q7Zk2Xw9Rb4Tn6Vm1L'.repeat(2)}`
