const TEST_NAME = /^test[_-]|[._-](test|spec)s?$|(?<=[a-z\d])(Tests?|Spec)$/;
const TEST_FOLDER = /^(__)?(test|spec)s?(__)?$/i;
/** Folders that say what kind of file they hold, and not what it is about. */
const KIND_FOLDER = /^(src|lib|include|main)$/;

interface Subject {
  folder: string;
  stem: string;
  isTest: boolean;
}

/**
 * Sorts items by the folder that they are about, and within it by subject: a source file, its header and its tests.
 * Both stay in the order of their first items.
 */
export function related<Item>(items: readonly Item[], pathOf: (item: Item) => string): Item[][][] {
  const subjects = items.map((item) => ({ item, ...findSubject(pathOf(item)) }));
  const sourceFolders = new Map<string, Set<string>>();
  for (const { stem, folder, isTest } of subjects) {
    if (!isTest) sourceFolders.set(stem, (sourceFolders.get(stem) ?? new Set()).add(folder));
  }
  const folders = new Map<string, Map<string, Item[]>>();
  for (const { item, folder, stem, isTest } of subjects) {
    // Tests are often kept in a tree of another shape.
    const candidates = sourceFolders.get(stem);
    const isAwayFromSource = isTest && candidates && !candidates.has(folder);
    const [home = folder] = isAwayFromSource ? candidates : [];
    const stems = folders.get(home) ?? new Map<string, Item[]>();
    folders.set(home, stems.set(stem, [...stems.get(stem) ?? [], item]));
  }
  return [...folders.values()].map((stems) => [...stems.values()]);
}

export function isTestFile(path: string): boolean {
  return findSubject(path).isTest;
}

function findSubject(path: string): Subject {
  const folders = path.split("/").slice(0, -1);
  const name = path.slice(path.lastIndexOf("/") + 1).replace(/(?<=.)\.[^.]*$/, "");
  return {
    folder: folders.filter((one) => !TEST_FOLDER.test(one) && !KIND_FOLDER.test(one)).join("/"),
    stem: name.replace(TEST_NAME, "").toLowerCase(),
    isTest: TEST_NAME.test(name) || folders.some((one) => TEST_FOLDER.test(one)),
  };
}
