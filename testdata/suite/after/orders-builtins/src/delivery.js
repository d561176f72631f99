export function addWorkdays(start, days) {
  const date = new Date(start);
  for (let left = days; left > 0;) {
    date.setUTCDate(date.getUTCDate() + 1);
    if (date.getUTCDay() % 6 !== 0) left--;
  }
  return date;
}

export function totalsBySku(orders) {
  const totals = new Map();
  for (const { sku, quantity } of orders) {
    totals.set(sku, (totals.get(sku) ?? 0) + quantity);
  }
  return totals;
}
