import { fromEnv } from "./env.js";

export const settings = {
  currency: "EUR",
  languages: ["en", "de"],
  carrier: fromEnv("CARRIER"),
  payments: fromEnv("PAYMENTS"),
};
