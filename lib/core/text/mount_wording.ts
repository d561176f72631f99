// What a model is told when the sandbox could not be set up for its command.

export function sandboxFailed(cause: string): string {
  return `Not run: the sandbox could not start: ${cause}`;
}

export function tooManyMounts(count: number, limit: number): string {
  return `it would have to protect ${count} files and folders one by one, and the limit is ${limit}. ` +
    "The user can write the deny rules for whole folders in place of the files in them.";
}

export function noProgram(name: string): string {
  return `${name} was not found.`;
}

export const NO_FILTER = "Unix sockets cannot be closed off on this kind of processor.";

export function unnameable(path: string): string {
  return `a deny rule may cover ${JSON.stringify(path)}, which cannot be protected until its path is valid UTF-8`;
}

export const NUL_IN_ENV = "a variable of the environment holds a NUL character";
