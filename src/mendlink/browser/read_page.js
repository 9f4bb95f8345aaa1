// The page as a reader sees it: with what its components draw, and without the text that a style hides.
(limit) => {
  // Nothing loads or runs in this document.
  const inert = document.implementation.createHTMLDocument();

  const copy = (node, isHidden) => {
    const result = inert.importNode(node, false);
    if (node.nodeType !== Node.ELEMENT_NODE) return result;
    // A link's text is kept in any case, since it tells whether the link acts.
    const keepsText = !document.body?.contains(node) && node.getRootNode() === document || node.closest("a");
    isHidden ||= !keepsText && getComputedStyle(node).display === "none";
    for (const child of [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes]) {
      if (keepsText || !isHidden || child.nodeType === Node.ELEMENT_NODE) result.append(copy(child, isHidden));
    }
    return result;
  };

  return copy(document.documentElement, false).outerHTML.slice(0, limit);
}
