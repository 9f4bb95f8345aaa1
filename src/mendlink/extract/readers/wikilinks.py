"""The syntax of `[[Note#Heading|text]]`, and of `![[Note]]`, which embeds it."""

import re

# In a table the bar is escaped. `[[1]](url)` is a Markdown link whose text is in brackets.
WIKILINK = re.compile(
    r"(?<!\\)(?P<embed>!?)\[\[(?P<target>(?:[^\[\]|\\\n]|\\(?!\|)){1,1000}+)"
    r"(?:\\?\|(?P<text>[^\[\]\n]{0,1000}+))?\]\](?!\([^\s()]{1,2000}+\))"
)
