/** A cache that keeps the values most recently asked for. */
export class LruCache<Value> {
  private readonly values = new Map<string, Value>()

  constructor(private readonly maxSize: number) {}

  peek(key: string): Value | undefined {
    return this.values.get(key)
  }

  get(key: string, make: () => Value): Value {
    return this.set(key, this.values.get(key) ?? make())
  }

  set(key: string, value: Value): Value {
    this.values.delete(key)
    this.values.set(key, value)
    if (this.values.size > this.maxSize) this.values.delete(this.values.keys().next().value!)
    return value
  }

  forget(key: string): void {
    this.values.delete(key)
  }
}
