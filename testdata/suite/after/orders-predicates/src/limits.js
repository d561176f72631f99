const MAX_BYTES = 64 * 1024;

export function signedIn({ user }) {
  return typeof user === "string" && user.length;
}

export function withinSize(request) {
  return request.text === undefined || Buffer.byteLength(request.text) <= MAX_BYTES;
}
