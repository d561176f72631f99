/** Stands for a text in a `TextStore`. It is a number, since a long run has millions. */
export type Ticket = number;

/** Somewhere to keep texts that would not all fit in memory. */
export interface TextStore {
  put(text: string): Ticket;
  /** It may be taken more than once. A lone surrogate may come back as U+FFFD. */
  take(ticket: Ticket): string;
}
