export function signedIn(request) {
  if (typeof request.user !== "string") return false;
  if (request.user.length === 0) return false;
  return true;
}

export function withinSize(request) {
  if (request.text === undefined) return true;
  if (Buffer.byteLength(request.text) > 65536) return false;
  return true;
}
