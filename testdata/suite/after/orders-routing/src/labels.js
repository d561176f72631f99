export function address(parts) {
  return parts.filter(Boolean).join("\n");
}

export function parcelCode(number) {
  const digits = String(number).padStart(8, "0");
  const sum = [...digits].reduce((total, digit, i) => total + digit * (i % 2 ? 1 : 3), 0);
  return digits + (10 - sum % 10) % 10;
}

const BANDS = [
  { name: "letter", upTo: 100 },
  { name: "packet", upTo: 2000 },
  { name: "parcel", upTo: 30000 },
];

export function band(grams) {
  return BANDS.find(({ upTo }) => grams <= upTo)?.name ?? "freight";
}
