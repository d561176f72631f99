/** The flags that give a command its own users, processes and network, and no privilege. */
export function isolationArgs(): string[] {
  const namespaces = ["--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc"];
  return [...namespaces, "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
}
