"""What `cluster.py` would cost with nothing of mendlink's but its tables: bare requests, and bare SQL in batches.

python benchmarks/cluster_floor.py [--links N]
"""

import argparse
import multiprocessing
import tempfile
import time
from pathlib import Path

import psycopg
import pycurl
from cluster import cpu_seconds, postgres
from service import serve

from mendlink.settings.service import ServiceSettings
from mendlink.watch.service import Service
from mendlink.watch.sites import add_site, ensure_organisation

BATCH = 2_000
OK = """'{"reason":"ok","status":200,"latency_ms":1}'"""
DOCUMENT = """INSERT INTO document (site_id, key, name, pushed, title, text, published, stamp, updated_at, links,
    broken, dead, unverified, noindex) VALUES (1, '', '', false, '', '', true, 1, 0, 0, 0, 0, 0, false)"""
# The server makes up the rows itself, so that none is sent or fetched.
WRITES = [
    """INSERT INTO site_link (id, site_id, key, url, host, cited_at, local, example, subject, due_at, state, lendable,
        history, told_dead)
    SELECT n, 1, key, 'http://' || host || ':40000/pages/' || n, host, 0, false, false, key, 0, 'pending', false, '{}',
        false
    FROM generate_series(%(first)s::int, %(last)s) n, decode(md5(n::text), 'hex') key,
        concat('127.0.1.', n %% 200) host""",
    """INSERT INTO occurrence SELECT 1, n, 0, 1, 1, 'url', '', 'link', 1
    FROM generate_series(%(first)s::int, %(last)s) n""",
    f"""UPDATE site_link SET state = 'healthy', reason = 'ok', status = 200, finding = {OK}, checked_at = 1, due_at = id
    WHERE id BETWEEN %(first)s AND %(last)s""",
    f"INSERT INTO link_check SELECT n, n, {OK} FROM generate_series(%(first)s::int, %(last)s) n",
]


def requests(total: int) -> float:
    origins, their_end = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(their_end, 1), daemon=True).start()
    origin, curl, started = origins.recv()[0], pycurl.Curl(), time.process_time()
    curl.setopt(pycurl.NOBODY, True)
    curl.setopt(pycurl.PROXY, "")
    for number in range(total):
        curl.setopt(pycurl.URL, f"{origin}/pages/{number}777")
        curl.perform()
    return time.process_time() - started


def writes(total: int) -> float:
    with tempfile.TemporaryDirectory() as folder, postgres(Path(folder)) as (url, server):
        with Service(ServiceSettings(db=url)) as service:
            add_site(service, ensure_organisation(service, "default"), "big")
        with psycopg.connect(url, autocommit=True, prepare_threshold=None) as db:
            db.execute(f"SET enable_seqscan = off; {DOCUMENT}")
            started = cpu_seconds(server)
            for first in range(1, total, BATCH):
                for statement in WRITES:
                    db.execute(statement, {"first": first, "last": min(total, first + BATCH - 1)})
            return cpu_seconds(server) - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--links", type=int, default=100_000)
    links = parser.parse_args().links
    asking, writing = requests(links), writes(links)
    print(f"{links / (asking + writing):,.0f} for a second of CPU (libcurl {asking:.1f} s, PostgreSQL {writing:.1f} s)")
