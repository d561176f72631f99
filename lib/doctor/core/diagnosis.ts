// This folder holds what `deputy doctor` decides and says. targets.ts picks the routes and servers to try,
// round_trip.ts makes and judges the requests, and fixes.ts advises. The checks themselves are in the folder above.

/** One line of `deputy doctor`. `subject` is what was checked, and `detail` is what was seen. */
export type Diagnosis = { subject: string } & CheckResult;

export type CheckResult = { ok: true; detail: string } | { ok: false; detail: string; fix: string };

export function passed(detail: string): CheckResult {
  return { ok: true, detail };
}

export function failed(detail: string, fix: string): CheckResult {
  return { ok: false, detail, fix };
}

/** An error may quote a URL, whose user, password or query may be a credential that no variable names. */
export function withoutUrlSecrets(text: string): string {
  return text.replace(
    /https?:\/\/[^\s)"']+/gi,
    (url) => url.replace(/\/\/[^/]*@/, "//[redacted]@").replace(/\?.*/, "?[redacted]"),
  );
}
