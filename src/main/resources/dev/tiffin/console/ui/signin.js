import { h } from "../core/dom.js";
import { keepToken, token } from "../core/token.js";
import { input, onSubmit } from "./fields.js";
import { problem } from "./parts.js";

/** @type {(refusal: unknown, then: () => unknown) => Child} */
export function signIn(refusal, then) {
  const onsubmit = onSubmit((values, form) => {
    const field = /** @type {HTMLInputElement} */ (form.elements.namedItem("token"));
    try {
      keepToken(values.token ?? "");
    } catch (error) {
      field.setCustomValidity(/** @type {Error} */ (error).message);
      field.oninput = () => field.setCustomValidity("");
      return field.reportValidity();
    }
    form.reset();
    dispatchEvent(new Event("signin"));
    return then();
  });
  return h(
    "form",
    { class: "panel padded stack narrow", onsubmit },
    h("h1", { tabindex: -1 }, "Sign in"),
    token() ? problem(refusal) : null,
    input("token", "Token", {
      type: "password",
      required: true,
      autofocus: true,
      hint: "A bearer token or a JWT. It is kept until this tab closes.",
    }),
    h("button", { class: "primary" }, "Sign in"),
  );
}
