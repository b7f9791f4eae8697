// Runs before JupyterLite, to tell a reader about her copies from other editions of the book.
// It never changes a saved file.

const LITE = new URL(".", import.meta.url);
const STORAGE = `JupyterLite Storage - ${LITE.pathname}`; // JupyterLite's own choice of name
const CHAPTER = /^(?:edition-[^/]+\/)?(\d\d_[^/]*\.ipynb)$/;
const STYLE = `
  #sdr-editions { position: fixed; inset: 0 0 auto; z-index: 1001; display: flex; gap: 1em;
    align-items: start; justify-content: space-between; padding: .6em 1em;
    font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff3cd }
  #sdr-editions p { margin: 0 }
  #sdr-editions a { color: #0b5394; text-decoration: underline }
  #sdr-editions ~ #main { top: var(--sdr-notice) !important }`;

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Return a map from the path of each saved chapter to its edition. */
async function savedChapters(home) {
  const saved = new Map();
  if (!(await indexedDB.databases()).some(({ name }) => name == STORAGE)) return saved;
  const database = await result(indexedDB.open(STORAGE));
  try {
    if (!database.objectStoreNames.contains("files")) return saved;
    const files = database.transaction("files", "readwrite").objectStore("files");
    const paths = new Set(await result(files.getAllKeys()));
    for (const path of [...paths]) {
      // A folder that the site has stopped serving would vanish from the list, with her work.
      const name = path.match(/^(edition-[^/]+)\//)?.[1];
      if (name && name != home && !paths.has(name)) {
        const now = new Date().toISOString();
        const folder = { name, path: name, type: "directory", format: "json", content: null };
        files.add({ ...folder, writable: true, created: now, last_modified: now }, name);
        paths.add(name);
      }
      if (path.endsWith(".ipynb")) {
        const about = (await result(files.get(path))).content?.metadata?.sdrteach;
        // The first edition has no number.
        if (about) saved.set(path, about.edition ?? "0.1.0");
        else if (CHAPTER.test(path)) saved.set(path, "unknown");
      }
    }
    return saved;
  } finally {
    database.close();
  }
}

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const link = (textContent, href) =>
  element("a", { textContent, href: new URL(href, LITE), target: "_blank" });

/** Show a line above JupyterLite, on each visit until the reader hides it. */
function tell(key, ...words) {
  if (localStorage.getItem(key)) return;
  const notice = element("div", { id: "sdr-editions", role: "status" });
  const text = element("p");
  const hide = element("button", { textContent: "Hide" });
  hide.onclick = () => {
    notice.remove();
    localStorage.setItem(key, "hidden");
  };
  text.append(...words, " ", link("About editions", "../book/browser.html#editions"));
  notice.append(text, hide, element("style", { textContent: STYLE }));
  document.body.prepend(notice);
  new ResizeObserver(() => {
    document.body.style.setProperty("--sdr-notice", `${notice.offsetHeight}px`);
    dispatchEvent(new Event("resize"));
  }).observe(notice);
}

/** `home` is the folder of the site's edition, and `chapters` are the files in it. */
export async function start(home, chapters) {
  // Cached from an earlier edition, these would load its library, and hide `home` from a save.
  const refresh = (file) => fetch(new URL(file, LITE), { cache: "no-cache" }).then((r) => r.text());
  await Promise.allSettled(["jupyter-lite.json", "api/contents/all.json"].map(refresh));

  const current = home.replace("edition-", "");
  const saved = await savedChapters(home);
  const url = new URL(location);
  let path = url.searchParams.get("path") ?? "";
  const name = path.match(CHAPTER)?.[1];
  const known = chapters.includes(name);
  if (known && !saved.has(path)) {
    // A bookmark of a chapter that she never saved leads to the current edition.
    path = `${home}/${name}`;
    url.searchParams.set("path", path);
    history.replaceState(null, "", url);
  }

  const others = [...saved.keys()].filter(
    (other) => !other.startsWith(`${home}/`) && saved.get(other) != current,
  );
  // With `from`, the address is not one whose page the browser has cached from an earlier edition.
  const from = `index.html?from=${current}`;
  const open = (text, path) => link(text, `notebooks/${from}&path=${encodeURIComponent(path)}`);
  const files = link("all your files", `tree/${from}`);
  const key = `sdrteach ${LITE.pathname} ${home} ${path}`;
  if (others.includes(path)) {
    tell(
      key,
      `This is your copy from another edition (${saved.get(path)}), and its code may not run. `,
      ...(known
        ? [open(`Open this chapter in edition ${current}`, `${home}/${name}`)]
        : [`The folder ${home} is among `, files]),
      ".",
    );
  } else if (others.length) {
    const same = others.filter((other) => other.split("/").pop() == name);
    tell(
      key,
      `The book is now at edition ${current}, in the folder ${home}. Your earlier work is untouched: `,
      ...same.flatMap((other) => [open(`${other} (edition ${saved.get(other)})`, other), ", "]),
      files,
      ".",
    );
  }
}
