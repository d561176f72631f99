export function address(parts) {
  let text = "";
  for (let i = 0; i < parts.length; i++) {
    if (!parts[i]) continue;
    if (text !== "") text += "\n";
    text += parts[i];
  }
  return text;
}

export function parcelCode(number) {
  let digits = String(number);
  while (digits.length < 8) digits = "0" + digits;
  let sum = 0;
  for (let i = 0; i < digits.length; i++) sum += Number(digits[i]) * (i % 2 === 0 ? 3 : 1);
  return digits + (10 - sum % 10) % 10;
}

export function band(grams) {
  if (grams <= 100) {
    return "letter";
  } else if (grams <= 2000) {
    return "packet";
  } else if (grams <= 30000) {
    return "parcel";
  }
  return "freight";
}
