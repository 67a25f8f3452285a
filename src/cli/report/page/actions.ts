// The live page's buttons. Each shows what it would do, and does it only when that is confirmed.
import type { ActionName, ActionRequest, Offer } from '../parts.js'
import { type Block, button, type Child, fill, h, keyed, update, withAttributes } from './dom.js'
import { failureView, mark, remarkItem, sentence, withCommands } from './labels.js'
import { diffBlocks } from './patch.js'
import { ask, failureOf, isLive } from './source.js'

const WORDS: Record<ActionName, { label: string; doing: string; done: string; style: string }> = {
  approve: { label: 'Approve', doing: 'Landing', done: 'Landed', style: 'primary' },
  cancel: { label: 'Cancel attempt', doing: 'Cancelling', done: 'Cancelled', style: 'danger' },
  undo: { label: 'Undo landing', doing: 'Undoing', done: 'Undone', style: 'danger' },
  'undo-turn': { label: 'Undo turn', doing: 'Undoing', done: 'Undone', style: 'danger' },
  'redo-turn': { label: 'Redo turn', doing: 'Redoing', done: 'Redone', style: 'primary' },
}
const SHOW_SUCCESS_MS = 8000

export const notices = withAttributes(h('div.notices'), { role: 'status' })

export function actionBar(...offered: (ActionRequest | false | null)[]): Block {
  const requests = offered.filter((request) => !!request)
  const buttonFor = (request: ActionRequest): HTMLElement => {
    const { label, style } = WORDS[request.action]
    return button(`action.${style}`, () => void offer(request), `${label}…`)
  }
  return (
    isLive &&
    requests.length > 0 &&
    keyed(requests, () => h('div.actions', requests.map(buttonFor)))
  )
}

async function offer(request: ActionRequest, warning?: HTMLElement): Promise<void> {
  const { label, style } = WORDS[request.action]
  const heading = h('header', h('h2', label))
  const body = h('article')
  const back = button('action', () => dialog.close(), 'Back')
  const footer = h('footer', back)
  const dialog = h('dialog', heading, body, footer) as HTMLDialogElement
  withAttributes(dialog, { 'aria-label': label }).addEventListener('close', () => dialog.remove())
  update(body, h('p.quiet', 'Finding out what it would do…'))
  document.body.append(dialog)
  dialog.showModal()
  try {
    const offered = await ask('preview', request)
    const { question, subject, effects, steps = [], diff, command, diffCommand } = offered.preview
    const reason = withAttributes(h('input') as HTMLInputElement, { value: request.reason ?? '' })
    fill(heading, h('h2', question), h('p.quiet', subject))
    update(
      body,
      warning,
      h(
        'ul.remarks',
        effects.map((effect) => remarkItem({ ...effect, text: sentence(effect.text) })),
      ),
      steps.length > 0 && h('pre.box', steps.join('\n')),
      diff && diffBlocks(diff, diffCommand!),
      request.action === 'cancel' &&
        h('label', 'Reason, which the agent is told (optional)', reason),
    )
    const confirm = (): void => {
      dialog.close()
      void act({ ...request, reason: reason.value || undefined }, offered)
    }
    footer.prepend(h('code.command', command))
    footer.append(button(`action.confirm.${style}`, confirm, label))
  } catch (thrown) {
    update(body, failureView(failureOf(thrown)))
  }
}

/** An action may wait minutes for its check, so it reports in a corner, and the page stays usable. */
async function act(request: ActionRequest, { seen, preview }: Offer): Promise<void> {
  const { label, doing, done } = WORDS[request.action]
  const notice = h('div.notice')
  const dismiss = withAttributes(
    button('dismiss', () => notice.remove(), '×'),
    { 'aria-label': 'Dismiss' },
  )
  const say = (sign: HTMLElement, words: string, body?: Child): void =>
    fill(
      notice,
      h('div.line', sign, h('strong', words), h('span.title', preview.subject), dismiss),
      body,
    )
  say(h('span.pulse'), doing)
  notices.append(notice)
  try {
    const { notes } = await ask('act', { ...request, seen })
    const hasWarning = notes.some((note) => /^(warning|hint):/.test(note))
    say(
      mark(hasWarning ? 'warn' : 'good'),
      done,
      notes.map((note) => h('p.text.quiet', withCommands(note))),
    )
    if (!hasWarning && notes.length <= 1) setTimeout(() => notice.remove(), SHOW_SUCCESS_MS)
  } catch (thrown) {
    const failure = failureOf(thrown)
    if (failure.code === 'preview_outdated') {
      notice.remove()
      return offer(request, failureView(failure))
    }
    say(mark('bad'), `${label} failed`, failureView(failure))
    notices.append(notice)
  }
}
