/** The total of a cart, in cents, less a coupon. */
export function total(items, couponCents = 0) {
  const sum = items.reduce((sum, { cents, count }) => sum + cents * count, 0);
  return sum - couponCents;
}
