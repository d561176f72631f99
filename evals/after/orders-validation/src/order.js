import { refusal } from "./body.js";

export function readOrder(body) {
  const { gift, quantity, sku } = body ?? {};
  const valid = typeof sku === "string" && Number.isInteger(quantity) && quantity >= 1;
  if (!valid) throw refusal(422);
  return { gift: gift === true, quantity, sku: sku.trim() };
}
