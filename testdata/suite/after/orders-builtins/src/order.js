import { refusal } from "./body.js";

export function readOrder(body) {
  const order = {};
  if (typeof body?.sku !== "string") throw refusal(422);
  order.sku = body.sku.trim();
  if (!Number.isInteger(body.quantity) || body.quantity < 1) throw refusal(422);
  order.quantity = body.quantity;
  order.gift = body.gift === true;
  return order;
}
