export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}

/** Joins the first names and counts the others: `a, b and 3 more`. */
export function listed(
  names: readonly string[],
  maxNames = 3,
  show = (name: string): string => name,
): string {
  const rest = names.length > maxNames ? ` and ${names.length - maxNames} more` : ''
  return names.slice(0, maxNames).map(show).join(', ') + rest
}

/** `'a', 'b' and 3 more`, for a message. The whole list belongs in `data`. */
export function quoteList(names: readonly string[], maxNames = 10): string {
  // A message's own line breaks are printed as they are, so those in names are spelled out here.
  return listed(names, maxNames, (name) => `'${name.replaceAll('\n', '\\n')}'`)
}
