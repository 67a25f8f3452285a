// What the tests of the report and of the live page share.
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import tap from './tap.js'
import { launchChromium } from '../../scripts/browser.js'
import { HopProject } from '../../src/hop/hop-project.js'
import type { Place } from './sandbox.js'

const browser = await launchChromium()
tap.teardown(() => browser.close())

/** Any error on the page, or any request from it for something else, fails the test. */
export async function openPage(t, url: string, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options })
  t.teardown(() => page.close())
  page.setDefaultTimeout(60_000)
  page.on('request', (request) => request.url().startsWith(url) || t.fail(request.url()))
  page.on('pageerror', (error) => t.error(error))
  // The browser reports each refused action and a stopped server in this way.
  page.on('console', (line) => /^Failed to load resource/.test(line.text()) || t.fail(line.text()))
  await page.goto(url)
  return page
}

/** The text of the details, once they are those of `id`. */
export async function shown(page, id: string): Promise<string> {
  return page.innerText(`aside article[data-id="${id}"]`)
}

export async function choose(page, id: string, tab?: string) {
  if (tab) await page.click(`.tab:has-text("${tab}")`)
  await page.click(`main a[href="#${id}"]`)
  return shown(page, id)
}

export function listedIds(page): Promise<string[]> {
  return page.$$eval('main .item', (items) => items.map((item) => item.hash.slice(1)))
}

export function sdkOf(repo: Place) {
  return new HopProject({ cwd: repo.root, env: repo.env, watch: false })
}

/** Begins an attempt in this process, and runs `script` in its workspace. */
export async function attempt(repo: Place, prompt: string, script = '', agent = 'bot') {
  const begun = await sdkOf(repo).begin({ prompt, agent })
  const workspace = repo.cd(begun.workspace)
  if (script) workspace.sh(script)
  return { ...begun.attempt, state: begun.attempt.id, workspace }
}

export async function startUi(t, repo: Place, ...args: string[]) {
  const { child, done } = repo.start('git-hop', ['ui', ...args])
  t.teardown(() => (child.kill(), done))
  const failed = done.then(({ stderr }) => Promise.reject(new Error(stderr)))
  const [url] = await Promise.race([once(createInterface(child.stdout), 'line'), failed])
  return { url: url as string, child, done }
}

/**
 * Sends the events of a Claude Code turn that writes each file in a shell call of its own. One that
 * does not end is interrupted during its calls.
 */
export function playTurn(
  repo: Place,
  prompt: string,
  files: Record<string, string>,
  { ends = true } = {},
) {
  const send = (hook_event_name: string, fields = {}) => {
    const payload = {
      hook_event_name,
      session_id: 's',
      prompt_id: prompt,
      cwd: repo.root,
      ...fields,
    }
    repo.ok('git-hyperion', ['hook', '--agent', 'claude'], JSON.stringify(payload))
  }
  send('UserPromptSubmit', { prompt })
  for (const [path, content] of Object.entries(files)) {
    const call = {
      tool_name: 'Bash',
      tool_use_id: prompt + path,
      tool_input: { command: `cat >${path}` },
    }
    send('PreToolUse', call)
    repo.write({ [path]: content })
    if (ends) send('PostToolUse', call)
  }
  if (ends) send('Stop')
}
