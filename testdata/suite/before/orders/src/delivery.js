export function addWorkdays(start, days) {
  const date = new Date(start.getTime());
  let added = 0;
  while (added < days) {
    date.setUTCDate(date.getUTCDate() + 1);
    if (date.getUTCDay() === 0) continue;
    if (date.getUTCDay() === 6) continue;
    added += 1;
  }
  return date;
}

export function totalsBySku(orders) {
  const totals = new Map();
  for (let i = 0; i < orders.length; i++) {
    const order = orders[i];
    if (!totals.has(order.sku)) totals.set(order.sku, 0);
    totals.set(order.sku, totals.get(order.sku) + order.quantity);
  }
  return totals;
}
