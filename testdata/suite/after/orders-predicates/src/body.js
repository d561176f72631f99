export const refusal = (status) => Object.assign(new Error(`HTTP ${status}`), { status });

export function parse(text) {
  try {
    return JSON.parse(text, (key, value) => {
      if (key in Object.prototype || key === "prototype") throw new SyntaxError(key);
      return value;
    });
  } catch {
    throw refusal(400);
  }
}
