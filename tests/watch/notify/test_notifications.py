import base64
import csv
import hmac
import json
import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from mendlink.model import MendlinkError
from mendlink.store.queries import outbox
from mendlink.store.records import ChannelKind
from mendlink.watch.notify.channels import add_channel
from mendlink.watch.notify.delivery import send_test
from mendlink.watch.notify.mail import send_mail
from mendlink.watch.scheduling import schedule
from tests.support.mail import MailServer
from tests.support.watching import DAY, HOUR, eventually
from tests.support.web import redirect


def attached(message):
    [attachment] = message.iter_attachments()
    return list(csv.DictReader(attachment.get_content().splitlines()))


def test_mail_tells_of_each_change_once(watching, web):
    host = web.host({"/gone": 410})
    with MailServer() as mail:
        watch = watching(smtp_url=mail.url)
        site = watch.add()
        watch.push(site, "<b>post</b>", links=[host.url("/a"), host.url("/b"), host.url("/gone")])
        add_channel(watch.service, site, ChannelKind.EMAIL, "ann@example.org")
        watch.sweep(site)
        assert mail.messages == []
        for _ in range(2):
            watch.later(DAY)
            watch.sweep(site)
        host.routes["/a"] = 200
        watch.sweep(site, everything=True), watch.sweep(site, everything=True)
    died, recovered = mail.messages
    assert (died["To"], died["Subject"]) == ("ann@example.org", "docs: 3 broken links (3 newly dead)")
    text, html = (died.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert all(cause in body for cause in ("2 not found (404)", "1 gone (410)") for body in (text, html))
    assert "&lt;b&gt;post" in html and len(attached(died)) == 3
    assert recovered["Subject"] == "docs: 2 broken links (1 recovered)"
    assert [(row["url"], row["standing"]) for row in attached(recovered)] == [(host.url("/a"), "healthy")]


def test_the_weekly_report_lists_all_that_is_broken(watching, web):
    with MailServer() as mail:
        watch = watching(smtp_url=mail.url, report_cron="0 8 * * 1", confirm_after=100 * DAY)
        site = watch.citing(url := web.host().url("/a"))
        add_channel(watch.service, site, ChannelKind.EMAIL, "ann@example.org")
        watch.later(21 * DAY)
        watch.sweep(site), watch.sweep(site)
    [report] = mail.messages
    assert (report["Subject"], [row["url"] for row in attached(report)]) == ("docs: 1 broken link", [url])


@pytest.mark.parametrize(("first_status", "subjects"), [(404, ["docs: 1 broken link"]), (200, [])])
def test_only_a_first_sweep_reports_what_is_not_confirmed(watching, web, first_status, subjects):
    host = web.host({"/a": first_status})
    with MailServer() as mail:
        watch = watching(smtp_url=mail.url, report_cron="0 0 29 2 *")
        site = watch.citing(host.url("/a"))
        add_channel(watch.service, site, ChannelKind.EMAIL, "ann@example.org")
        watch.sweep(site)
        assert [message["Subject"] for message in mail.messages] == subjects
        host.routes["/a"] = 404
        assert watch.sweep(site, everything=True).totals == {"failing": 1}
    assert len(mail.messages) == len(subjects)


def test_a_dead_mail_server_loses_nothing(watching, web):
    mail = MailServer()
    watch = watching(smtp_url=mail.url)
    site = watch.citing(web.host().url("/a"))
    add_channel(watch.service, site, ChannelKind.EMAIL, "ann@example.org")
    assert watch.kill(site).state == "completed"
    assert "did not take" in watch.unsent[0] and "did not take" in watch.read(outbox.list_channels, site)[0].last_error
    with mail, watch.working():
        watch.later(10)
        eventually(lambda: watch.read(outbox.list_channels, site)[0].last_error is None)
    assert len(mail.messages) == 1


def test_changes_between_sweeps_are_gathered_and_told(watch, web):
    hook = web.host({"/hook": 204})
    site = watch.citing(url := web.host().url("/a"))
    add_channel(watch.service, site, ChannelKind.WEBHOOK, hook.url("/hook"))
    watch.sweep(site)
    with watch.working():
        watch.later(DAY)
        eventually(lambda: watch.states(site) == {url: "dead"})
        schedule.tick(watch.service)
        assert hook.seen == []
        watch.later(HOUR)
        eventually(lambda: hook.seen)


def test_a_webhook_is_signed_and_keeps_its_id_through_retries(watch, web):
    hook = web.host({"/hook": 500})
    site = watch.citing(url := web.host().url("/a"))
    channel = add_channel(watch.service, site, ChannelKind.WEBHOOK, hook.url("/hook"))
    watch.kill(site)
    hook.routes["/hook"] = 204
    watch.sweep(site), watch.sweep(site)
    failed, taken = hook.seen
    signed = f"{failed.headers['webhook-id']}.{taken.headers['webhook-timestamp']}.".encode() + taken.body
    digest = hmac.digest(base64.b64decode(channel.secret.removeprefix("whsec_")), signed, "sha256")
    assert taken.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    event = json.loads(taken.body)
    assert (event["type"], [link["url"] for link in event["data"]["dead"]["links"]]) == ("links.changed", [url])


def test_a_webhook_stays_under_20_kb_and_still_gives_the_total(watch, web):
    hook, host, site = web.host({"/hook": 204}), web.host(), watch.add()
    watch.push(site, "post", links=[host.url(f"/{number}/{'long' * 500}") for number in range(12)])
    add_channel(watch.service, site, ChannelKind.WEBHOOK, hook.url("/hook"))
    watch.kill(site), watch.sweep(site)
    [request] = hook.seen
    dead = json.loads(request.body)["data"]["dead"]
    assert len(request.body) < 20_000
    assert dead["total"] == 12 > len(dead["links"]) > 5


def test_slack_gets_strangers_text_as_text_and_410_turns_it_off(watch, web):
    slack = web.host(otherwise=410)
    site = watch.add()
    watch.push(site, "<!channel>", links=[web.host().url("/a")])
    add_channel(watch.service, site, ChannelKind.SLACK, slack.url("/T0/secret"))
    watch.kill(site), watch.sweep(site)
    [request] = slack.seen
    assert "&lt;!channel&gt;" in json.loads(request.body)["text"]
    [channel] = watch.read(outbox.list_channels, site)
    assert not channel.enabled and "secret" not in channel.shown_address


def test_hooks_are_guarded_and_follow_no_redirect(watching, web):
    hook = web.host({"/hook": redirect("/elsewhere", 307)})
    watch, strict = watching(), watching(allow_networks=())
    site = watch.add()
    channel = add_channel(watch.service, site, ChannelKind.WEBHOOK, hook.url("/hook"))
    with pytest.raises(MendlinkError, match="answers 307"):
        send_test(watch.service, site, channel.name)
    with pytest.raises(MendlinkError, match="allow_networks"):
        send_test(strict.service, site, channel.name)
    with pytest.raises(MendlinkError, match="allow_networks"):
        add_channel(strict.service, site, ChannelKind.SLACK, hook.url("/slack"))
    assert [request.path for request in hook.seen] == ["/hook"]


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_mail_goes_over_tls_with_a_login(scheme, monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    secure = {"tls_context": tls, "require_starttls": True} if scheme == "smtp" else {"ssl_context": tls}

    def authenticate(server, session, envelope, mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"ann", b"p@ss"), handled=False)

    with MailServer(authenticator=authenticate, auth_required=True, auth_require_tls=False, **secure) as mail:

        def send(password):
            send_mail(
                f"{scheme}://ann:{password}@127.0.0.1:{mail.port}", "a@localhost", "b@localhost", b"Subject: Hi\r\n"
            )

        with pytest.raises(MendlinkError, match="certificate"):
            send("p%40ss")
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        with pytest.raises(MendlinkError, match="password"):
            send("wrong")
        send("p%40ss")
    assert [message["Subject"] for message in mail.messages] == ["Hi"]
