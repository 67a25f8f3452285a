// The report's script. The address's fragment says what is selected, so Back and links just work.
import type { Report } from '../../../hop/views/report.js'
import { safe } from '../../text.js'
import { boardSection } from './board.js'
import { attemptDetail, stateDetail } from './detail.js'
import { dateLabel, fill, h, withAttributes } from './dom.js'
import { graphSection } from './graph.js'

const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }

const report = JSON.parse(document.getElementById('report')!.textContent) as Report
const lists = h('main', boardSection(report), graphSection(report))
const panel = h('article')
const close = withAttributes(h('a.close', '← Back'), { href: '#' })
const aside = withAttributes(h('aside', close, panel), { 'aria-label': 'Details' })

document.title = `${safe(report.name)} · Hop report`
document.body.append(banner(), lists, aside)
addEventListener('hashchange', showSelected)
addEventListener('keydown', onKey)
showSelected()

function banner(): HTMLElement {
  const theme = withAttributes(h('button.theme'), { 'aria-label': 'Switch between light and dark' })
  const { dataset } = document.documentElement
  theme.addEventListener('click', () => {
    const isDark = dataset.theme
      ? dataset.theme === 'dark'
      : matchMedia('(prefers-color-scheme: dark)').matches
    dataset.theme = isDark ? 'light' : 'dark'
  })
  return h(
    'header.banner',
    h('span.logo', 'hop'),
    h('h1', report.name),
    report.branch && h('code.branch', report.branch),
    dateLabel(report.createdAt),
    theme,
  )
}

function showSelected(): void {
  const named = location.hash.slice(1)
  const id =
    named || (report.states.find(({ kind }) => kind === 'accepted') ?? report.states[0])?.id
  const state = report.states.find((each) => each.id === id)
  const row = report.attempts.find(({ attempt }) => attempt.id === id)
  if (state) fill(panel, stateDetail(report, state))
  else if (row) fill(panel, attemptDetail(report, row))
  else fill(panel, h('p.quiet', 'This report does not hold that state.'))
  aside.scrollTop = 0
  document.body.classList.toggle('chosen', named !== '')

  selected()?.removeAttribute('aria-current')
  const link = [...lists.querySelectorAll('a')].find(({ hash }) => hash === `#${id}`)
  link?.setAttribute('aria-current', 'true')
  if (named) link?.scrollIntoView({ block: 'nearest' })
}

function selected(): HTMLAnchorElement | null {
  return lists.querySelector('a[aria-current]')
}

function onKey(event: KeyboardEvent): void {
  const search = lists.querySelector('input')!
  const isTyping = event.target === search && !event.key.startsWith('Arrow')
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return
  const step = STEPS[event.key]
  if (event.key === '/') search.focus()
  else if (step) {
    const links = [...lists.querySelectorAll('a')].filter(({ hidden }) => !hidden)
    const next = links[links.indexOf(selected()!) + step]
    if (next) history.replaceState(null, '', next.hash)
    if (next) showSelected()
  } else return
  event.preventDefault()
}
