import { fromEnv } from "./env.js";

export const settings = { currency: "EUR", carrier: fromEnv("CARRIER") };
