"""A first check, and the service's sweeps, of a large WordPress site: `python -m benchmarks.wordpress [--posts N]`.

Run it from the top of the repository. It needs what the tests of WordPress need. All hosts are on loopback.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time

from tests.support.web import Web, page
from tests.support.wordpress import Blog, installed

HOSTS = 100
MENDLINK = [sys.executable, "-m", "mendlink"]

# A post has 4 KB of text, two links of its own to other hosts, and a comment. Every tenth links to the first.
FILL = """
$text = str_repeat('<p>The tide rises and falls twice a day, and a pilot reads the tables.</p>', 55);
for ($n = 1; $n <= $count; $n++) {
    $host = $hosts[$n % count($hosts)];
    $links = "<a href='$host/$n/a'>a</a> <a href='$host/$n/b'>b</a>" . ($n % 10 ? '' : '<a href="/post-1/">c</a>');
    $dates = array_fill_keys(['post_date', 'post_date_gmt', 'post_modified', 'post_modified_gmt'], '2015-01-01 10:00');
    $post = ['post_title' => "Post $n", 'post_name' => "post-$n", 'post_content' => $text . $links];
    $wpdb->insert('wp_posts', $post + $dates);
    $wpdb->insert('wp_comments', ['comment_post_ID' => $n, 'comment_content' => 'Fair winds.']);
}
"""
EDIT = """
for ($n = 1; $n <= $count; $n++) {
    $content = get_post($n)->post_content . "<a href='{$hosts[$n]}/new/$n/a'>d</a>";
    wp_update_post(wp_slash(['ID' => $n, 'post_content' => $content]));
}
"""


def measure(blog: Blog, name: str, *arguments: str, login: str = "") -> str:
    """Runs a command, prints what it cost, and gives its output."""
    blog.host.seen.clear()
    environment = os.environ | {"MENDLINK_WORDPRESS_AUTH": login, "no_proxy": "*"}
    started = time.monotonic()
    with subprocess.Popen([*MENDLINK, *arguments], env=environment, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdout
        output = run.stdout.read()
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"{name} failed:\n{output}")
    print(
        f"{name}: {time.monotonic() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"{usage.ru_maxrss >> 10} MB, {len(blog.host.seen)} requests to the site"
    )
    return output


def measure_check(blog: Blog, name: str, *flags: str, login: str = "") -> None:
    output = measure(blog, name, "check", blog.source, "--no-cache", "--format", "json", *flags, login=login)
    summary = json.loads(output)["summary"]
    print(f"  {summary['documents']:,} documents, {summary['ok']:,} links ok", flush=True)


def measure_sweeps(blog: Blog, hosts: list[str], folder: str) -> None:
    """On SQLite, and at the pace of `check`, since the service's own would only add waiting."""
    service = ["--db", f"sqlite:///{folder}/service.db", "--allow-network", "127.0.0.0/8"]
    environment = os.environ | {"MENDLINK_WORDPRESS_AUTH": blog.auth()}
    adding = [*MENDLINK, "site", "add", "blog", blog.source, *service]
    subprocess.run(adding, env=environment, stdout=subprocess.DEVNULL, check=True)
    for name, changed in ("a first sweep", 0), ("a sweep with no change", 0), ("a sweep with ten posts changed", 10):
        blog.php(EDIT, count=changed, hosts=hosts)
        output = measure(blog, name, "sweep", "blog", "--host-interval", "0.2", *service)
        print(f"  {output.splitlines()[0]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=5000, help="at least 10")
    count, web = parser.parse_args().posts, Web()

    def cited(request):
        return page(request.path) if request.path.endswith(("/a", "/b")) else 404

    with installed() as installation, tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_DATA_HOME=folder, XDG_CACHE_HOME=folder)
        blog = Blog(installation, web)
        hosts = [web.host(otherwise=cited, address=f"127.0.1.{n + 1}").origin for n in range(HOSTS)]
        blog.php(FILL, count=count, hosts=hosts)
        measure_check(blog, "reading, with a password", "--exclude", ".", login=blog.auth())
        measure_check(blog, "reading, as a visitor", "--exclude", ".")
        measure_check(blog, "a whole check, with a password", login=blog.auth())
        measure_sweeps(blog, hosts, folder)
    web.close()


if __name__ == "__main__":
    main()
