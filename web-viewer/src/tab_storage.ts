/** A text that outlasts a reload, until the tab closes. Writing undefined removes it. */
export interface StoredText {
  read(): string | undefined;
  write(text: string | undefined): void;
}

/** Keeps nothing where storage is full, or missing as in a sandboxed frame. */
export function tabStorage(name: string): StoredText {
  const key = `voxeld.${name}`;
  return {
    read: () => unlessRefused(() => sessionStorage.getItem(key) ?? undefined),
    write: (text) =>
      unlessRefused(() => (text === undefined ? sessionStorage.removeItem(key) : sessionStorage.setItem(key, text))),
  };
}

function unlessRefused<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
