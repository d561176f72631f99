/** A map whose memory is bounded. It keeps the keys that were set last, between one and two times `limit` of them. */
export class RecentMap<Key, Value> {
  private recent = new Map<Key, Value>();
  private older = new Map<Key, Value>();

  constructor(private readonly limit: number) {}

  get(key: Key): Value | undefined {
    return this.recent.get(key) ?? this.older.get(key);
  }

  set(key: Key, value: Value): void {
    if (this.recent.size >= this.limit) [this.older, this.recent] = [this.recent, new Map()];
    this.recent.set(key, value);
  }
}
