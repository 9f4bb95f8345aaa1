// The page as a reader sees it: with what its components draw, and without the text that a style hides.
(limit) => {
  // Nothing loads or runs in this document.
  const inert = document.implementation.createHTMLDocument();
  // A form's fields hide its properties of the same names.
  const childrenOf = (node) => (node ? Reflect.get(Node.prototype, "childNodes", node) : []);
  // A link's text is kept in any case, since it tells whether the link acts.
  const KEEP_TEXT = "head, script, style, a";

  const copy = (node, isHidden, keepsText) => {
    const result = inert.importNode(node, false);
    if (!(node instanceof Element)) return result;
    keepsText ||= Element.prototype.matches.call(node, KEEP_TEXT);
    isHidden ||= !keepsText && getComputedStyle(node).display === "none";
    for (const child of [...childrenOf(Reflect.get(Element.prototype, "shadowRoot", node)), ...childrenOf(node)]) {
      if (keepsText || !isHidden || child instanceof Element) {
        Node.prototype.appendChild.call(result, copy(child, isHidden, keepsText));
      }
    }
    return result;
  };

  return copy(document.documentElement, false, false).outerHTML.slice(0, limit);
}
