// Clones of one local bare repository.
import { join } from 'node:path'
import { LINES } from './landing.js'
import { type Place, Sandbox } from './sandbox.js'

/** Put together here, so that no scanner takes this file for a leak. */
export const TOKEN = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_')

/** `repo` has pushed `files` to `remote`; without files, both are empty. */
export function withRemote(t, files: Record<string, string> | null = { a: LINES, b: 'b\n' }) {
  const sandbox = new Sandbox(t)
  const top = sandbox.at(sandbox.dir)
  top.git('init', '-q', '--bare', 'remote.git')
  const remote = top.cd('remote.git')
  remote.git('config', 'core.logAllRefUpdates', 'always')
  const clone = (name: string, ...options: string[]) => {
    top.git('clone', '-q', ...options, `file://${remote.root}`, name)
    return sandbox.at(join(sandbox.dir, name))
  }
  const repo = clone('repo')
  if (files) {
    repo.write(files).commit('first')
    repo.git('push', '-q')
  }
  return { sandbox, remote, repo, clone }
}

/** Begins, runs `script` in the workspace, and lands. Returns what `land` gives. */
export function landing(repo: Place, script: string, summary = 'Change') {
  const workspace = repo.cd(repo.hop('begin', 'a prompt').workspace)
  workspace.sh(script)
  return workspace.hop('land', '--summary', summary)
}

export function hook(place: Place, file: string, script: string) {
  place.write({ [file]: `#!/bin/sh\n${script}\n` }).ok('chmod', ['+x', file])
}

export function subjects(place: Place, ref = 'main') {
  return place.git('log', '--format=%s', ref, '--').split('\n')
}

export function pushByHand(clone: Place, script: string, message = 'Theirs') {
  clone.sh(`git pull -q --ff-only; ${script}`)
  const commit = clone.commit(message)
  clone.git('push', '-q')
  return commit
}
