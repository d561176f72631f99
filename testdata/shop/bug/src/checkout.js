import { total } from "./cart.js";

export function checkout(request, charge) {
  return charge(total(request.items, request.coupon?.cents));
}
