import {
  type BlameKind,
  blamesIn,
  findMergedPullRequest,
  mentionsIn,
  readCommitSubject,
  type Reference,
} from "./blames.ts";

export interface Commit {
  hash: string;
  parents: string[];
  message: string;
}

/** A commit, and a later one that blames it. */
export interface Pair {
  blamed: Commit;
  fix: Commit;
  kind: BlameKind;
}

export type SkipReason = "unknown" | "ambiguous" | "root" | "cut" | "unrelated" | "reapplied" | "large" | "untraced";

/** A blame that makes no case. `name` is a hash or a number, never a message's free text. */
export interface Skip {
  reason: SkipReason;
  name: string;
}

const MIN_HASH_CHARS = 7;
const SHORT_HASH_CHARS = 12;
const KIND_ORDER: Record<BlameKind, number> = { stated: 0, revert: 0, hint: 1 };

export function short(commit: Commit): string {
  return commit.hash.slice(0, SHORT_HASH_CHARS);
}

/** The commits that lead to HEAD, each before its parents. */
export class CommitGraph {
  private readonly positions = new Map<string, number>();
  private readonly byName = new Map<string, Commit[]>();

  constructor(readonly commits: Commit[], readonly isShallow: boolean) {
    for (const [position, commit] of commits.entries()) {
      this.positions.set(commit.hash, position);
      const pullRequest = findMergedPullRequest(commit.message);
      const names = [`hash ${commit.hash.slice(0, MIN_HASH_CHARS)}`, `subject ${readCommitSubject(commit.message)}`];
      for (const name of pullRequest ? [...names, `pull ${pullRequest}`] : names) {
        const named = this.byName.get(name);
        if (named) named.push(commit);
        else this.byName.set(name, [commit]);
      }
    }
  }

  getPosition(commit: Commit): number {
    return this.positions.get(commit.hash)!;
  }

  /** Every blame that can become a case, newest fix first and hints last, and those that cannot. */
  pairs(): { pairs: Pair[]; skips: Skip[] } {
    const pairs: Pair[] = [];
    const skips: Skip[] = [];
    for (const fix of this.commits) {
      const seen = new Set<Commit>([fix]);
      for (const blame of blamesIn(fix.message)) {
        const [blamed, another] = this.named(blame);
        if (!blamed || another) {
          const name = blame.hash?.slice(0, SHORT_HASH_CHARS) ??
            (blame.pullRequest ? `#${blame.pullRequest}` : `the subject in ${short(fix)}`);
          skips.push({ reason: blamed ? "ambiguous" : "unknown", name });
        } else if (!seen.has(blamed)) {
          seen.add(blamed);
          pairs.push({ blamed, fix, kind: blame.kind });
        }
      }
    }
    const reverts = pairs.filter(({ kind }) => kind === "revert");
    const reverted = new Set(reverts.map(({ blamed }) => blamed));
    const reverting = new Set(reverts.map(({ fix }) => fix));
    const usable = pairs.filter(({ blamed, fix, kind }) => {
      const isReapplied = kind === "revert" && (reverted.has(fix) || reverting.has(blamed));
      const reason = isReapplied ? "reapplied" : this.obstacle(blamed, fix);
      if (reason) skips.push({ reason, name: short(blamed) });
      return !reason;
    });
    return { pairs: usable.sort((a, b) => KIND_ORDER[a.kind] - KIND_ORDER[b.kind]), skips };
  }

  /** The commits with one parent that blame nothing, and that no other message names in any words. */
  unblamed(): Commit[] {
    const suspect = new Set<Commit>();
    for (const commit of this.commits) {
      const blames = blamesIn(commit.message);
      if (blames.length) suspect.add(commit);
      for (const named of [...blames, ...mentionsIn(commit.message)].flatMap((each) => this.named(each))) {
        if (named !== commit) suspect.add(named);
      }
    }
    // If a merge is suspect, so are the commits that it brought in.
    for (const merge of [...suspect].filter(({ parents }) => parents.length > 1)) {
      for (const commit of this.mergedBy(merge)) suspect.add(commit);
    }
    return this.commits.filter((commit) => commit.parents.length === 1 && !suspect.has(commit));
  }

  private named({ hash, pullRequest, subject }: Reference): Commit[] {
    const all = (name: string): Commit[] => this.byName.get(name) ?? [];
    const exact = hash
      ? all(`hash ${hash.slice(0, MIN_HASH_CHARS)}`).filter((commit) => commit.hash.startsWith(hash))
      : all(`pull ${pullRequest}`);
    if (!subject || exact.length === 1) return exact;
    const alike = all(`subject ${subject}`).filter((commit) => !exact.length || exact.includes(commit));
    return alike.length ? alike : exact;
  }

  private obstacle(blamed: Commit, fix: Commit): SkipReason | undefined {
    if (!blamed.parents.length) return this.isShallow ? "cut" : "root";
    return this.leadsTo(blamed, fix.parents[0]) ? undefined : "unrelated";
  }

  /** Whether `ancestor` is the commit `hash` or comes before it. */
  private leadsTo(ancestor: Commit, hash: string | undefined): boolean {
    const last = this.getPosition(ancestor);
    // A loop over a set also visits what is added to it meanwhile.
    const reached = new Set(hash ? [hash] : []);
    for (const each of reached) {
      const position = this.positions.get(each) ?? Infinity;
      if (position === last) return true;
      if (position < last) this.commits[position]?.parents.forEach((parent) => reached.add(parent));
    }
    return false;
  }

  /** The commits that lead to a merge, but not to its first parent. */
  private mergedBy(merge: Commit): Commit[] {
    const mainline = new Set(merge.parents.slice(0, 1));
    const pending = new Set(merge.parents.slice(1));
    const merged: Commit[] = [];
    for (const commit of this.commits.slice(this.getPosition(merge) + 1)) {
      if (!pending.size) break;
      const isPending = pending.delete(commit.hash);
      if (mainline.has(commit.hash)) {
        commit.parents.forEach((parent) => mainline.add(parent));
      } else if (isPending) {
        merged.push(commit);
        commit.parents.forEach((parent) => pending.add(parent));
      }
    }
    return merged;
  }
}
