// Edits JSON with comments in place. No other byte changes, so removing what was added gives the
// original text back. jsonc-parser's own `modify` reformats the neighbouring lines.
import { type Node, type ParseError, parseTree, printParseErrorCode, visit } from 'jsonc-parser'

const PARSE_OPTIONS = { allowTrailingComma: true }

/** Parses JSON with comments and trailing commas, or throws a SyntaxError that names the line. */
export function parseJson(text: string): Node {
  const errors: ParseError[] = []
  const root = parseTree(text, errors, PARSE_OPTIONS)
  const [firstError] = errors
  if (root && !firstError) return root
  const line = text.slice(0, firstError?.offset).split('\n').length
  const cause = firstError ? printParseErrorCode(firstError.error) : 'ValueExpected'
  throw new SyntaxError(`${cause.replace(/\B[A-Z]/g, ' $&').toLowerCase()} on line ${line}`)
}

/** An object's value for `key`. If the key is repeated the last counts, as in JSON.parse. */
export function member(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== 'object') return undefined
  return object.children?.findLast((each) => each.children?.[0]?.value === key)?.children?.[1]
}

export function valueAt(text: string, keys: readonly string[]): Node | undefined {
  return keys.reduce<Node | undefined>(member, parseJson(text))
}

/** The object or array that `keys` lead to. Anything else there is a SyntaxError. */
export function containerAt(text: string, keys: readonly string[], type: 'object' | 'array'): Node {
  const node = valueAt(text, keys)
  if (node?.type === type) return node
  throw new SyntaxError(`${keys.length > 0 ? `'${keys.join('.')}'` : 'it'} is not an ${type}`)
}

/** Appends to the array that `keys` lead to. A missing array, or object on the way, is made. */
export function appendToList(original: string, keys: readonly string[], value: unknown): string {
  const text = withContainer(original, keys, [])
  return appendTo(text, containerAt(text, keys, 'array'), value)
}

/** As `appendToList`, for a property of an object. */
export function appendToObject(
  original: string,
  keys: readonly string[],
  key: string,
  value: unknown,
): string {
  const text = withContainer(original, keys, {})
  return appendTo(text, containerAt(text, keys, 'object'), value, key)
}

function withContainer(text: string, keys: readonly string[], empty: object): string {
  for (const [depth, key] of keys.entries()) {
    const parent = containerAt(text, keys.slice(0, depth), 'object')
    if (!member(parent, key))
      text = appendTo(text, parent, depth < keys.length - 1 ? {} : empty, key)
  }
  return text
}

/** Adds a last element to an array, or with `key` a last property to an object. */
export function appendTo(text: string, container: Node, value: unknown, key?: string): string {
  const newline = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n'
  const indentStep = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const linesBefore = text.slice(0, container.offset).split(/[\r\n]/)
  const indent = /^[ \t]*/.exec(linesBefore.at(-1) ?? '')?.[0]
  const written = `${key ? `${JSON.stringify(key)}: ` : ''}${JSON.stringify(value, null, indentStep)}`
  const added = `\n${written}`.replaceAll('\n', newline + indent + indentStep)

  const close = endOf(container) - 1
  const at = text.slice(0, close).trimEnd().length
  const last = container.children?.at(-1)
  if (!last) return splice(text, at, at, added + (container.length === 2 ? newline + indent : ''))
  if (commaBetween(text, endOf(last), close) !== undefined) return splice(text, at, at, `${added},`)
  return splice(splice(text, at, at, added), endOf(last), endOf(last), ',')
}

/** Removes a value, and each array or object around it that holds nothing else. */
export function removeWithWrappers(text: string, value: Node): string {
  const container = entryOf(value).parent
  return container?.parent && holdsOnly(text, container, entryOf(value))
    ? removeWithWrappers(text, container)
    : removeFrom(text, value)
}

/** Removes an array's element, or the property that holds `value`. */
export function removeFrom(text: string, value: Node): string {
  const node = entryOf(value)
  const container = node.parent ?? node
  const siblings = container.children ?? []
  const previous = siblings[siblings.indexOf(node) - 1]
  const limit = siblings[siblings.indexOf(node) + 1]?.offset ?? endOf(container) - 1
  const commaAfter = commaBetween(text, endOf(node), limit)
  if (commaAfter !== undefined) text = splice(text, commaAfter, commaAfter + 1)

  // The space before the entry goes too, except for a line break that a `//` comment needs to end.
  const before = text.slice(0, node.offset).trimEnd()
  const gap = before.slice(previous ? endOf(previous) : container.offset)
  const endsComment = gap
    .match(/\/\*[^]*?\*\/|\/\/.*|,/g)
    ?.at(-1)
    ?.startsWith('//')
  const after = text.slice(endOf(node))
  const start = endsComment && !/^[ \t]*[\r\n]/.test(after) ? node.offset : before.length
  if (start === container.offset + 1 && /^\s*[\]}]/.test(after)) return before + after.trimStart()
  text = splice(text, start, endOf(node))
  if (commaAfter !== undefined || !previous) return text
  const commaBefore = commaBetween(text, endOf(previous), start) ?? start
  return splice(text, commaBefore, commaBefore + 1)
}

/** A value's entry in its container: itself in an array, its whole property in an object. */
function entryOf(value: Node): Node {
  return value.parent?.type === 'property' ? value.parent : value
}

/** Whether a container holds nothing but `child`, not even a comment. */
function holdsOnly(text: string, container: Node, child: Node): boolean {
  const before = text.slice(container.offset + 1, child.offset)
  return /^[\s,]*$/.test(before + text.slice(endOf(child), endOf(container) - 1))
}

/** The offset of the comma between two entries. Parsing skips the commas inside comments. */
function commaBetween(text: string, from: number, to: number): number | undefined {
  let comma: number | undefined
  const prefix = '[0'
  const onSeparator = (_: string, offset: number): number => (comma = from + offset - prefix.length)
  visit(`${prefix}${text.slice(from, to)}]`, { onSeparator }, PARSE_OPTIONS)
  return comma
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

function splice(text: string, from: number, to: number, replacement = ''): string {
  return text.slice(0, from) + replacement + text.slice(to)
}
