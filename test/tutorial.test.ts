import fs from 'node:fs'
import { join } from 'node:path'
import t from './support/tap.js'
import { packageRoot, Sandbox } from './support/sandbox.js'

const SESSION = /(?<=^```console\n)[^]*?(?=^```)/gm

/** Takes out what differs from run to run: ids and times. */
const steady = (text) =>
  text
    .replace(/(?<![a-z0-9])[0-9a-f]{7,}\b/g, 'ID')
    .replace(/\b[\d.]+m?s\b|just now|\d+m ago/g, 'TIME')
    .replace(/^waiting for .*\n/gm, '')

t.test('the tutorial prints what it shows', async (t) => {
  const page = fs.readFileSync(join(packageRoot, 'docs', 'tutorial.md'), 'utf8')
  const shown = page.match(SESSION).join('')
  const sandbox = new Sandbox(t, { server: true })
  const home = sandbox.env.HOME
  const script = shown
    .match(/(?<=^\$ ).*/gm)
    .map((line) => `cat <<'END'\n$ ${line}\nEND\n${line}\n`)
  const { stdout } = sandbox.at(home).run('bash', ['--norc', '-c', `exec 2>&1\n${script.join('')}`])
  t.equal(steady(stdout.replaceAll(home, '/home/ada')), steady(shown))
})
