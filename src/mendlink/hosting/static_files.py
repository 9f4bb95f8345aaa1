"""Which file a static host serves for a path."""

INDEX_NAMES = ("index.html", "index.htm", "index.xhtml", "index.shtml", "index.php")


def files_tried(route: str) -> list[str]:
    """In the host's order. GitHub Pages, Netlify and Cloudflare Pages all serve `x.html` as `x`."""
    indexes = [f"{route.rstrip('/')}/{name}" for name in INDEX_NAMES]
    return indexes if route.endswith("/") else [route, route + ".html", *indexes]
