import type { Block } from './dom.js'

/** One of the page's tabs. */
export interface List {
  name: string
  label: string
  /** Undefined until its data has arrived. Only the items that have all the words are counted. */
  count(words: string[]): number | undefined
  /** Whether it lists this state, attempt, turn or step. */
  has(id: string): boolean
  draw(words: string[], selectedId: string | undefined): Block
}

type Texts = (string | null | undefined | false)[]

const searchable = new WeakMap<object, string>()

/** The items that have every one of the words, which are in lower case, in one of their texts. */
export function matching<Item extends object>(
  items: readonly Item[],
  words: string[],
  textsOf: (item: Item) => Texts,
): Item[] {
  return items.filter((item) =>
    words.every((word) => {
      if (!searchable.has(item))
        searchable.set(item, textsOf(item).filter(Boolean).join('\n').toLowerCase())
      return searchable.get(item)!.includes(word)
    }),
  )
}
