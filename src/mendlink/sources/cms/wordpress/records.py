"""What the REST API answers, as far as it is used. `raw` is given only to an account that may edit."""

from typing import Any

from msgspec import Struct, field


class Index(Struct):
    """`url` is where WordPress's own screens are, and `home` where the site is."""

    namespaces: list[str]
    url: str = ""
    home: str = ""
    authentication: dict[str, Any] | list[Any] = []
    timezone_string: str | None = None
    gmt_offset: float | str | None = None


class PostType(Struct):
    rest_base: str = ""
    rest_namespace: str = "wp/v2"
    viewable: bool = True


class Text(Struct, frozen=True):
    raw: str | None = None
    rendered: str | None = None
    protected: bool = False


class Record(Struct):
    id: int


class Post(Record):
    link: str = ""
    status: str = "publish"
    slug: str = ""
    author: int = 0
    parent: int = 0
    date: str | None = None
    date_gmt: str | None = None
    modified_gmt: str | None = None
    title: Text = Text()
    content: Text = Text()
    excerpt: Text = Text()
    links: dict[str, Any] = field(default_factory=dict, name="_links")


class Comment(Record):
    post: int = 0
    link: str = ""
    status: str = "approved"
    date: str | None = None
    date_gmt: str | None = None
    content: Text = Text()
    author: int = 0
    author_name: str = ""
    author_url: str = ""
    author_ip: str = ""
    author_user_agent: str = ""
