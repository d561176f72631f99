/** The low and the high end of a 95% interval. */
export type Interval = [number, number];

/** One independent observation of a share from 0 to 1, and how much it counts. */
export interface Sample {
  share: number;
  weight: number;
}

const Z = 1.959964;
/** Student's t at 97.5%, for 1 to 10 degrees of freedom. */
const SMALL_T = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function meanShare(samples: readonly Sample[]): number | null {
  const weight = sum(samples.map(({ weight }) => weight));
  return weight ? sum(samples.map(({ share, weight }) => share * weight)) / weight : null;
}

/** Wilson's interval. Unequal weights count as fewer samples, by Kish's effective sample size. */
export function shareInterval(samples: readonly Sample[]): Interval | null {
  const share = meanShare(samples);
  if (share === null) return null;
  const size = sum(samples.map(({ weight }) => weight)) ** 2 / sum(samples.map(({ weight }) => weight ** 2));
  const scale = 1 + Z ** 2 / size;
  const centre = (share + Z ** 2 / (2 * size)) / scale;
  const half = Z * Math.sqrt(share * (1 - share) / size + Z ** 2 / (4 * size ** 2)) / scale;
  return [share === 0 ? 0 : centre - half, share === 1 ? 1 : centre + half];
}

/** Student's interval for the mean of `values`, scaled to their total. One value says nothing of the spread. */
export function totalInterval(values: readonly number[]): Interval | null {
  const count = values.length;
  if (count < 2) return null;
  const total = sum(values);
  const variance = sum(values.map((value) => (value - total / count) ** 2)) / (count - 1);
  const half = studentT(count - 1) * Math.sqrt(variance * count);
  return [Math.max(0, total - half), total + half];
}

/** Past the table, the first terms of the Cornish-Fisher expansion are within 0.003. */
function studentT(degrees: number): number {
  return SMALL_T[degrees - 1] ??
    Z + (Z ** 3 + Z) / (4 * degrees) + (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / (96 * degrees ** 2);
}
