import socket
import subprocess
import sys

import httpx


def test_a_token_from_the_command_line_opens_the_api_of_a_new_server(cli):
    token = cli("token", "create", "ci", "--role", "admin").stdout
    assert len(token.split()) == 1
    cli("site", "add", "docs")
    command = [sys.executable, "-m", "mendlink", "serve", "--port", "0", "--no-worker"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            origin = server.stdout.readline().split()[-1]
            assert origin.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=origin, headers={"Authorization": f"Bearer {token.strip()}"}, timeout=60) as api:
                assert [site["name"] for site in api.get("/api/v1/sites").json()["sites"]] == ["docs"]
                assert api.get("/api/v1/sites/docs/links").json() == {"links": [], "total": 0}
                link = cli("user", "link", "ada", "--role", "admin", "--public-url", origin).stdout.strip()
                assert "Choose your password" in api.get(link).text
                assert cli("token", "list").stdout.split()[1:] == ["admin", "ci"]
                cli("token", "revoke", "ci")
                assert api.get("/api/v1/sites").status_code == 401
        finally:
            server.terminate()


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--port", taken.getsockname()[1])
    assert done.returncode == 2 and "cannot listen on 127.0.0.1 port" in done.stderr


def test_a_missing_extra_is_named_and_tokens_need_none():
    without = "import sys; sys.modules.update(fastapi=None, argon2=None); from mendlink.cli.main import main; main()"
    serve, token = (
        subprocess.run([sys.executable, "-c", without, *arguments], capture_output=True, text=True, timeout=120)
        for arguments in (["serve"], ["token", "create", "ci"])
    )
    assert serve.returncode == 2 and "install --force '.[server]'" in serve.stderr
    assert token.returncode == 0
