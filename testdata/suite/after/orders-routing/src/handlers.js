import { readOrder } from "./order.js";
import { merge, snapshot } from "./objects.js";
import { settings } from "./settings.js";

export const place = {
  read: readOrder,
  run(order, store, { user }) {
    const orders = [...store.get(`orders/${user}`) ?? [], order];
    store.set(`orders/${user}`, orders);
    return { number: orders.length };
  },
};

export const recent = {
  run: (_, store, { user }) => [...store.get(`orders/${user}`) ?? []].reverse().slice(0, 10),
};

export const prefer = {
  run(changes, store, { user }) {
    const preferences = merge(store.get(`preferences/${user}`) ?? {}, changes);
    store.set(`preferences/${user}`, preferences);
    return preferences;
  },
};

export const about = { run: () => snapshot(settings) };
