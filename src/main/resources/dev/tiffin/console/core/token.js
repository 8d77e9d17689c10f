// The token lasts as long as the tab. It is never a cookie, so no other site's page can make a browser send it.
const KEY = "tiffin.token";

export const token = () => sessionStorage.getItem(KEY);

export const forgetToken = () => sessionStorage.removeItem(KEY);

/** @type {(text: string) => void} */
export function keepToken(text) {
  const bare = text.trim().replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(bare)) throw new Error("a token has only ASCII letters, digits and punctuation");
  sessionStorage.setItem(KEY, bare);
}
