/** Seeded chance. The same name always gives the same rolls. */
export class Dice {
  private state = 0x811c9dc5;

  constructor(name: string) {
    for (const char of name) this.state = Math.imul(this.state ^ char.charCodeAt(0), 0x01000193);
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    let mixed = this.state = (this.state + 0x9e3779b9) | 0;
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<T>(...choices: T[]): T {
    return choices[this.between(0, choices.length - 1)]!;
  }
}
