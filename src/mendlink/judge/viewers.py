"""A forge's page for a file or a wiki, whose text a script fetches after the rest has loaded."""

from mendlink import urls
from mendlink.judge.redirects import FinalResponse
from mendlink.lazy_regex import lazy_regex

# GitLab and GitHub Enterprise, Azure DevOps, and Bitbucket's two products. Gitea sends the text with the page.
_VIEWER = lazy_regex(
    r"(?:/[^/]+){2}/(?:blob|tree)/|/-/(?:wikis|snippets|issues|merge_requests)/|/_(?:git|wiki)/|/repos/[^/]+/browse"
    r"|^bitbucket\.org/"
)


def is_unfilled_viewer(response: FinalResponse) -> bool:
    """A forge puts `user-content-` before the ids of a text that it has rendered."""
    body = response.reply.body
    is_viewer = _VIEWER.search(urls.domain_of(response.url) + urls.path_of(response.url)) or b"blob-viewer" in body
    return bool(is_viewer) and b"user-content-" not in body
