"""A first check of a large WordPress site: `python -m benchmarks.wordpress [--posts N]`.

Run it from the top of the repository. It needs what the tests of WordPress need. All hosts are on loopback.
"""

import argparse
import json
import os
import subprocess
import sys
import time

from tests.support.cms import collected, with_cms
from tests.support.web import Web, page
from tests.support.wordpress import Blog, installed

HOSTS = 100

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


def measure_check(blog: Blog, name: str, *flags: str, login: str = "") -> None:
    blog.host.seen.clear()
    command = [sys.executable, "-m", "mendlink", "check", blog.source, "--no-cache", "--format", "json", *flags]
    environment = os.environ | {"MENDLINK_WORDPRESS_AUTH": login, "no_proxy": "*"}
    started = time.monotonic()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as run:
        assert run.stdout
        summary = json.load(run.stdout)["summary"]
        usage = os.wait4(run.pid, 0)[2]
    print(
        f"{name}: {time.monotonic() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"{usage.ru_maxrss >> 10} MB, {len(blog.host.seen)} requests to the site; "
        f"{summary['documents']:,} documents, {summary['ok']:,} links ok"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=5000)
    count, web = parser.parse_args().posts, Web()

    def cited(request):
        return page(request.path) if request.path.endswith(("/a", "/b")) else 404

    with installed() as installation:
        blog = Blog(installation, web)
        hosts = [web.host(otherwise=cited, address=f"127.0.1.{n + 1}").origin for n in range(HOSTS)]
        blog.php(FILL, count=count, hosts=hosts)
        measure_check(blog, "reading, with a password", "--exclude", ".", login=blog.auth())
        measure_check(blog, "reading, as a visitor", "--exclude", ".")
        measure_check(blog, "a whole check, with a password", login=blog.auth())
        blog.host.seen.clear()
        started = time.monotonic()
        with_cms(blog, lambda cms: collected(cms.stamps()))
        print(f"listing what has changed: {time.monotonic() - started:.1f} s, {len(blog.host.seen)} requests")
    web.close()


if __name__ == "__main__":
    main()
