"""What only a browser does: double clicks, reloads, and its own rules for cookies."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mendlink.accounts.sessions import SESSION_SECONDS
from mendlink.accounts.users import first_admin_link
from tests.support.browser import browser, page  # noqa: F401

expect.set_options(timeout=60_000)

PASSWORD = "correct horse battery"


def test_a_new_admins_first_minutes(page, dashboard):  # noqa: F811
    def check_accessibility():
        found = Axe().run(page)
        assert found.violations_count == 0, found.generate_report()

    page.set_default_timeout(60_000)
    page.goto(dashboard.url + first_admin_link(dashboard.service, dashboard.organisation()))
    page.get_by_label("Name or e-mail address").fill("İpek")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create the admin").dblclick()
    page.get_by_role("link", name="Organisation").click()

    page.get_by_label("Name or e-mail address").fill("राहुल")
    page.get_by_role("button", name="Add the user").dblclick()
    link = page.get_by_label("Send this link to राहुल").input_value()
    check_accessibility()
    page.reload()
    expect(page.get_by_role("button", name="Cancel the link for राहुल")).to_be_visible()
    assert page.locator("#secret").count() == 0 and dashboard.anonymous().get(link).status_code == 200

    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("What it is for").fill("the CMS")
    dashboard.clock.advance(SESSION_SECONDS)
    page.get_by_role("button", name="Create the token").click()
    expect(page.get_by_role("status")).to_contain_text("Your session has ended")
    check_accessibility()
    page.get_by_label("Name or e-mail address").fill("IPEK")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_label("What it is for")).to_have_value("the CMS")
    check_accessibility()
    page.get_by_role("button", name="Create the token").dblclick()
    expect(page.get_by_label("The new token")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)

    page.get_by_role("link", name="Users").click()
    page.get_by_role("link", name="Remove ipek").click()
    page.get_by_role("button", name="Remove the user").click()
    expect(page.get_by_role("alert")).to_contain_text("the only admin")
    check_accessibility()

    page.get_by_role("link", name="Audit log").click()
    check_accessibility()
    page.get_by_label("Kind").select_option("token")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("listitem")).to_have_count(1)

    page.get_by_role("link", name="API", exact=True).click()
    check_accessibility()
    page.get_by_text("Push documents").click()
    expect(page.locator("#push_documents pre")).to_contain_text(f"{dashboard.url}/api/v1/sites/docs/documents")
