// Lays the page out, and draws it from the data, the tab, the filter and the selection. The
// address's fragment says what is selected, so Back and links just work.
import { safe } from '../../text.js'
import { notices } from './actions.js'
import { boardList } from './board.js'
import { button, fill, h, update, withAttributes } from './dom.js'
import { graphList } from './graph.js'
import { dateLabel, failureView } from './labels.js'
import type { List } from './list.js'
import { detailOf, idsNamed } from './selection.js'
import { failures, isLive, OFFLINE, parts, report } from './source.js'
import { themeButton } from './theme.js'
import { turnList } from './turns.js'

export const LISTS = isLive ? [boardList, graphList, turnList] : [boardList, graphList]
const narrow = matchMedia('(width < 900px)')

export const search = withAttributes(h('input') as HTMLInputElement, {
  type: 'search',
  placeholder: 'Filter by prompt, agent, path or id',
  'aria-label': 'Filter the lists',
})
export const listing = h('div.listing')
const article = h('article')
const back = button('close', closePanel, '← Back')
export const panel = withAttributes(h('aside', back, article), {
  'aria-label': 'Details',
  tabindex: -1,
})
const place = h('div.place')
const status = h('span.when.quiet')
const problems = h('div.problems')
const tabs = LISTS.map((each) => {
  const count = h('span.count')
  return { list: each, count, tab: button('tab', () => showList(each), each.label, count) }
})

let list: List | undefined
/** What is selected while the address names nothing. It is kept, so that no update moves it. */
let defaultId: string | undefined
let shownId: string | undefined
let isConnected = true
let drawings = 0
let lastDrawn = 0

export function layOut(): void {
  const tabBar = h(
    'nav',
    tabs.map(({ tab }) => tab),
    search,
  )
  const hint = h('footer.quiet', '↑ ↓ move · Enter details · / filter · 1–', `${LISTS.length} tabs`)
  document.body.append(
    h('header.banner', h('span.logo', 'hop'), place, status, themeButton()),
    problems,
    h('main', tabBar, listing, hint),
    panel,
    notices,
  )
}

export function setConnected(isUp: boolean): void {
  isConnected = isUp
  draw()
}

export function showList(chosen: List): void {
  list = chosen
  defaultId = undefined
  const id = selectedId()
  if (id && !list.has(id)) history.pushState(null, '', '#')
  listing.scrollTop = 0
  draw()
  selectedItem()?.scrollIntoView({ block: 'center' })
}

/** Shows what the address names. On a narrow screen its details then cover the list. */
export function followAddress(): void {
  const id = selectedId()
  if (id && !list?.has(id)) list = LISTS.find((each) => each.has(id)) ?? list
  document.body.classList.toggle('chosen', namedInAddress() !== '')
  draw()
  selectedItem()?.scrollIntoView({ block: 'nearest' })
  if (narrow.matches && namedInAddress()) panel.focus()
}

/** Selects an item of the list, and gives it the focus. */
export function select(item: HTMLAnchorElement): void {
  history.replaceState(null, '', item.hash)
  draw()
  selectedItem()?.focus({ preventScroll: true })
  selectedItem()?.scrollIntoView({ block: 'nearest' })
}

export function closePanel(): void {
  document.body.classList.remove('chosen')
  selectedItem()?.focus()
}

/** A filter that leaves this list empty moves on to a list in which it finds something. */
export function applyFilter(): void {
  const words = filterWords()
  if (!list?.count(words)) list = LISTS.find((each) => each.count(words)) ?? list
  listing.scrollTop = 0
  draw()
}

export function items(): HTMLAnchorElement[] {
  return [...listing.querySelectorAll<HTMLAnchorElement>('.item')]
}

export function selectedItem(): HTMLAnchorElement | null {
  return listing.querySelector('[aria-current]')
}

export function draw(): void {
  drawBanner()
  const words = filterWords()
  for (const { list: each, count, tab } of tabs) {
    fill(count, String(each.count(words) ?? ''))
    tab.ariaPressed = String(each === list)
  }
  if (!list) return
  const hadFocus = listing.contains(document.activeElement)
  const isReady = list.count([]) !== undefined
  const isFilteredOut = words.length > 0 && list.count([]) && !list.count(words)
  listing.dataset.list = list.name
  update(
    listing,
    isReady ? list.draw(words, selectedId()) : h('p.note', 'Loading…'),
    !!isFilteredOut && h('p.note', `Nothing here has '${search.value.trim()}'`),
  )
  defaultId = (defaultId && idsNamed(defaultId)[0]) || items()[0]?.hash.slice(1)
  markSelected(selectedId())
  // An item that has changed is a new element.
  if (hadFocus && !listing.contains(document.activeElement))
    selectedItem()?.focus({ preventScroll: true })
  void drawPanel(selectedId())
}

/** Opens the list that holds what the address names, or else the first that holds anything. */
export function begin(): void {
  list ??= LISTS.find((each) => each.count([])) === turnList ? turnList : boardList
  followAddress()
}

function selectedId(): string | undefined {
  const named = namedInAddress()
  if (!named) return defaultId
  const ids = idsNamed(named)
  return ids.length === 1 ? ids[0] : named
}

function namedInAddress(): string {
  return new URLSearchParams(`id=${location.hash.slice(1)}`).get('id')!
}

function filterWords(): string[] {
  return search.value.toLowerCase().split(/\s+/).filter(Boolean)
}

function drawBanner(): void {
  const { heading, board } = parts
  const waiting = board?.attempts.filter(({ group }) => group === 'needs_you').length
  const prefix = isLive && waiting ? `(${waiting}) ` : ''
  document.title = `${prefix}${safe(heading?.name ?? '')} · ${isLive ? 'Hop' : 'Hop report'}`
  update(place, h('h1', heading?.name), heading?.branch && h('code.branch', heading.branch))
  const connection = isConnected ? h('span.pill.good', 'live') : h('span.pill.bad', 'stopped')
  update(status, report ? dateLabel(report.createdAt) : connection)
  const distinct = new Map([...failures.values()].map((failure) => [failure.message, failure]))
  update(problems, (isConnected ? [...distinct.values()] : [OFFLINE]).map(failureView))
}

function markSelected(id: string | undefined): void {
  for (const item of listing.querySelectorAll<HTMLElement>('.item[tabindex="0"]')) {
    item.removeAttribute('aria-current')
    item.tabIndex = -1
  }
  const all = items()
  const selected = all.find((item) => item.getAttribute('href') === `#${id}`)
  selected?.setAttribute('aria-current', 'true')
  ;(selected ?? all[0])?.setAttribute('tabindex', '0')
}

/** The old details stay until the new ones have arrived whole, so nothing flickers. */
async function drawPanel(id: string | undefined): Promise<void> {
  const drawing = ++drawings
  const blocks = id && (await detailOf(id))
  // While updates come faster than details do, an older answer for the same selection still serves.
  if (drawing < lastDrawn || id !== selectedId()) return
  lastDrawn = drawing
  update(article, blocks)
  article.dataset.id = id ?? ''
  document.body.classList.toggle('no-details', !id)
  if (id !== shownId) panel.scrollTop = 0
  shownId = id
}
