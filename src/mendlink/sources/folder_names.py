"""What the name of a folder usually says about the files in it."""

PAGES = {"content", "contents", "posts", "_posts", "pages", "articles", "blog"}
MANUALS = {"docs", "doc", "documentation", "book"}
DOCS = MANUALS | {"content", "pages", "posts", "blog", "guide", "guides", "wiki"}
SITES = ("website", "site", "www", "web", "docs-site", "apps/docs", "apps/website", "apps/www")
TEMPLATES = {"templates", "_templates", "layouts", "_layouts", "_includes"}
STATIC = ("public", "static")
SOURCES = {*STATIC, "src", "source", "content", "pages", "app", "assets", "styles", "themes"}
OUTPUT = {"dist", "build", "_build", "out", "output", "_site", "_book"}
SCRIPTS = ("scripts", "script", "bin", "tools", "build")
