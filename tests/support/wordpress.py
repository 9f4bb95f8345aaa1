"""Debian's WordPress on MariaDB. The `wordpress` fixture gives an empty `Blog`.

PHP and the database run where there is no network at all, and listen on Unix sockets. The web server is a host of the
`web` fixture that speaks FastCGI to them, so a test sees every request and can come between.
"""

import contextlib
import io
import json
import os
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.isolation import without_network
from tests.support.programs import missing, need
from tests.support.web import Answer

WORDPRESS = Path("/usr/share/wordpress")
ENTRY = Path(__file__).with_name("wordpress.php")
ROLES = {"owner": "administrator", "editor": "editor", "author": "author", "reader": "subscriber"}
PASSWORD = "abcd efgh ijkl mnop qrst uvwx"

_BEGIN, _END, _PARAMS, _STDIN, _STDOUT = 1, 3, 4, 5, 6


class Installation:
    """One for all tests. `reset` brings back the state after installing."""

    def __init__(self, folder):
        self.folder = folder

    def request(self, params, body=b""):
        """The status, headers and body of PHP's answer."""
        params = params | {"SCRIPT_FILENAME": str(ENTRY), "CONTENT_LENGTH": str(len(body)), "TEST_DIR": self.folder}
        pairs = [(name.encode(), value.encode()) for name, value in params.items()]
        encoded = b"".join(struct.pack(">II", len(n) | 1 << 31, len(v) | 1 << 31) + n + v for n, v in pairs)
        with socket.socket(socket.AF_UNIX) as wire:
            wire.connect(f"{self.folder}/php.sock")
            wire.sendall(
                _record(_BEGIN, struct.pack(">HB5x", 1, 0)) + _stream(_PARAMS, encoded) + _stream(_STDIN, body)
            )
            output = io.BytesIO()
            with wire.makefile("rb") as reader:
                while (header := struct.unpack(">xB2xHBx", reader.read(8)))[0] != _END:
                    data = reader.read(header[1] + header[2])[: header[1]]
                    output.write(data if header[0] == _STDOUT else b"")
        head, _, content = output.getvalue().partition(b"\r\n\r\n")
        headers = {}
        for name, _, value in (line.partition(": ") for line in head.decode().split("\r\n")):
            name = "Content-Type" if name.lower() == "content-type" else name
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        return int(headers.pop("Status", "200")[:3]), headers, content

    def php(self, code, values=None, **params):
        params = {"TEST_HOME": "http://127.0.0.1", "HTTP_HOST": "127.0.0.1", "REQUEST_URI": "/"} | params
        body = json.dumps({"code": code, "values": values or {}}).encode()
        _, _, output = self.request(params | {"REQUEST_METHOD": "POST", "TEST_RUNS_CODE": "1"}, body)
        try:
            return json.loads(output)
        except ValueError:
            raise AssertionError(output.decode(errors="replace")) from None

    def install(self):
        self.php("install($roles, $password);", {"roles": ROLES, "password": PASSWORD}, TEST_INSTALLS="1")

    def reset(self):
        self.php("reset_tables();")


@contextlib.contextmanager
def installed():
    if not (WORDPRESS / "wp-content/themes/twentytwentyone").is_dir():
        missing("needs Debian's wordpress and wordpress-theme-twentytwentyone")
    # pytest's own folders are too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as servers:
        os.mkdir(f"{folder}/data")
        database = [need("mariadbd"), "--no-defaults", "--user=root", f"--datadir={folder}/data", "--skip-grant-tables"]
        database += ["--skip-innodb", "--default-storage-engine=MyISAM", f"--socket={folder}/db.sock"]
        php = [need("php-cgi"), "-b", f"{folder}/php.sock", "-d", "cgi.force_redirect=0", "-d", "output_buffering=0"]
        for command, name in (database, "db.sock"), (php, "php.sock"):
            servers.enter_context(_serving(command, f"{folder}/{name}"))
        installation = Installation(folder)
        installation.install()
        yield installation


@contextlib.contextmanager
def _serving(command, path):
    environment = os.environ | {"PHP_FCGI_MAX_REQUESTS": "0"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*without_network(), *command], env=environment, **quiet) as server:
        try:
            while not os.path.exists(path):
                assert server.poll() is None, f"{command[0]} did not start"
                time.sleep(0.02)
            yield
        finally:
            server.kill()


class Blog:
    """A site at `url`, with pretty permalinks and the accounts of `ROLES`.

    `plugin` is PHP that runs as a plugin does. `intercept` is given each request first, and may change it, or return
    an answer in WordPress's place. `host.seen` has the requests.
    """

    def __init__(self, installation, web):
        installation.reset()
        self._installation, self.folder, self.plugin = installation, "", ""
        self.intercept = lambda request: None
        self.host = web.host(otherwise=lambda request: self.intercept(request) or self.answer(request))

    @property
    def url(self):
        return self.host.url(f"{self.folder}/")

    @property
    def source(self):
        return f"wordpress:{self.url}"

    @staticmethod
    def auth(user="owner"):
        """The value of `wordpress_auth`."""
        return f"{user}:{PASSWORD}"

    def php(self, code, **values):
        """Runs code in WordPress, with `values` as variables, and gives what it returns."""
        return self._installation.php(code, values, **self._site())

    def add(self, content, title="A post", *, author="owner", **columns):
        """Publishes a post and gives its id. As after an import, it is stored as it is, and has no revision."""
        columns = {"post_title": title, "post_status": "publish", "post_date": "2019-03-04 10:00:00"} | columns
        code = "return add($columns + ['post_author' => get_user_by('login', $author)->ID]);"
        return self.php(code, columns=columns | {"post_content": content}, author=author)

    def comment(self, post, content, **columns):
        columns = {"comment_post_ID": post, "comment_content": content, "comment_author": "Ann"} | columns
        return self.php("return wp_insert_comment(wp_slash($columns));", columns=columns)

    def edit(self, post, **columns):
        """As a person does in the editor."""
        self.php("wp_update_post(wp_slash($columns));", columns={"ID": post} | columns)

    def delete(self, post):
        self.php("wp_trash_post($post);", post=post)

    def set_option(self, name, value):
        self.php("update_option($name, $value); delete_option('rewrite_rules');", name=name, value=value)

    def rows(self, query):
        return self.php("return $wpdb->get_results($query);", query=query)

    def content(self, post):
        return self.rows(f"select post_content from wp_posts where ID = {post}")[0]["post_content"]

    def posts(self):
        """Every column of everything but revisions, by id, without the time of the last change."""
        rows = self.rows("select * from wp_posts where post_type != 'revision'")
        return {int(row["ID"]): {k: v for k, v in row.items() if "modified" not in k} for row in rows}

    def answer(self, request):
        headers = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in request.headers.items()}
        params = {
            "REQUEST_METHOD": "GET" if request.method == "HEAD" else request.method,
            "REQUEST_URI": request.path,
            "QUERY_STRING": request.path.partition("?")[2],
            "SCRIPT_NAME": f"{self.folder}/index.php",
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "SERVER_PROTOCOL": "HTTP/1.1",
            "SERVER_SOFTWARE": "nginx",
            "REMOTE_ADDR": "127.0.0.1",
        }
        status, headers, body = self._installation.request(params | headers | self._site(), request.body)
        return Answer(status, body, headers)

    def _site(self):
        return {"TEST_HOME": self.url.rstrip("/"), "TEST_PLUGIN": self.plugin}


def _record(kind, data):
    return struct.pack(">BBHHBx", 1, kind, 1, len(data), 0) + data


def _stream(kind, data):
    return b"".join(_record(kind, data[at : at + 65535]) for at in range(0, len(data), 65535)) + _record(kind, b"")
