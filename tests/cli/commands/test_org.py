import pytest

NONE = "There is no organisation yet.\n"


@pytest.mark.parametrize(
    "command",
    ["site list", "token list", "report docs", "redirects list docs", "sweep docs", "token revoke a", "user link ada"],
)
def test_a_command_that_adds_nothing_makes_no_organisation(cli, command):
    done = cli(*command.split(), "--org", "acne")
    assert done.returncode == 2 and "there is no organisation named 'acne'; `mendlink org list`" in done.stderr
    assert cli("org", "list").stdout == NONE


def test_nor_does_an_addition_that_fails_or_a_look_at_the_default_one(cli):
    refused = cli("site", "add", "docs", "http://127.0.0.1:9/", "--org", "acme")
    assert refused.returncode == 2 and "--allow-network" in refused.stderr
    assert "No site is watched yet" in cli("site", "list").stdout
    assert cli("org", "list").stdout == NONE


def test_organisations_are_made_listed_and_removed(cli):
    added = cli("site", "add", "docs", "http://127.0.0.1:9/", "--org", "acme", "--allow-network", "127.0.0.0/8")
    assert "made the organisation acme" in added.stderr
    assert "`mendlink sweep docs --org acme --allow-network 127.0.0.0/8`" in added.stdout
    cli("token", "create", "cms", "--org", "Acme")
    cli("user", "link", "ada", "--role", "admin")
    others = "default: 0 sites, 1 user and 0 tokens\n"
    assert cli("org", "list").stdout == f"acme: 1 site, 0 users and 1 token\n{others}"
    refused = cli("org", "remove", "acme")
    assert refused.returncode == 2 and "--force removes them" in refused.stderr
    assert cli("org", "remove", "acme", "--force").returncode == 0
    assert cli("org", "list").stdout == others
