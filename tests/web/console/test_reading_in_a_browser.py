from playwright.async_api import expect

from tests.web.console import test_in_a_browser

open_at = test_in_a_browser.open_at

PAGES = "tenants near-limits past-due deliveries parked batches catalog events"
OF_A_TENANT = "tenant subscriptions events grant override correction sales sale/edit orders"
DETAILS = ("sales?tenant=fernhill", "orders?tenant=fernhill", "deliveries", "batches")

_FAULTS = r"""() => {
    const faults = [];
    for (const each of document.querySelectorAll("nav a, td:not(:empty), dd, button, .meter")) {
        const { left, right, width } = each.getBoundingClientRect();
        if (each.closest("details, noscript, dialog, .scroll thead")) continue;
        if (!width || left < 0 || right > innerWidth) faults.push(`Hidden: ${each.innerText}`);
    }
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const node = texts.currentNode;
        for (const found of node.data.matchAll(/(?<![\w-])\d[\d,.]*\d(?![\w-])/g)) {
            const range = new Range();
            range.setStart(node, found.index);
            range.setEnd(node, found.index + found[0].length);
            const lines = new Set([...range.getClientRects()].map((each) => each.top));
            if (lines.size > 1) faults.push(`Split: ${found[0]}`);
        }
    }
    if (document.documentElement.scrollWidth > innerWidth) faults.push("Too wide");
    return faults;
}"""


async def test_a_phone_hides_nothing_and_splits_no_number(api, open_at, page):
    await api.UpdateTenant(
        tenant={"id": "fernhill", "stripe_customer_id": "cus_NffrFeUfNV2Hib"},
        update_mask={"paths": ["stripe_customer_id"]},
    )
    long_id = await api.new_tenant(id="org_" + "x" * 90, name="Y" * 80)
    await api.SetUsage(tenant_id=long_id, dimension="projects", used=10**15, reason="Found")
    await page.set_viewport_size({"width": 340, "height": 700})
    operator = await open_at("/tenants")
    await operator.sees("fernhill · cus_NffrFeUfNV2Hib")
    paths = ["", *PAGES.split(), *(f"{each}?tenant=fernhill" for each in OF_A_TENANT.split())]

    for path in (*paths, f"tenant?tenant={long_id}", *DETAILS):
        await page.goto(f"{api.replica.http_url}/console/{path}")
        assert not await page.evaluate(_FAULTS), path
        if path in DETAILS:
            await page.goto(await page.locator("tbody a").first.evaluate("link => link.href"))
            assert not await page.evaluate(_FAULTS), page.url


async def test_a_wide_page_splits_no_long_count_and_lines_numbers_up(api, open_at, page):
    await api.SetUsage(tenant_id="fernhill", dimension="projects", used=9 * 10**18, reason="Found")
    await open_at("/tenant?tenant=fernhill")

    for width in (1280, 340):
        await page.set_viewport_size({"width": width, "height": 700})
        assert not await page.evaluate(_FAULTS), width
        change = page.locator("td[data-label=Change]").first
        await expect(change).to_have_css("text-align", "right" if width > 340 else "left")


async def test_reading_who_changed_what(api, open_at, page):
    night = api.using((await api.CreateApiKey(name="Night shift", scopes=["admin"])).key)
    await night.UpdateTenant(
        tenant={"id": "fernhill", "name": "Mossbank", "locale": "pt-BR"},
        update_mask={"paths": ["name", "locale"]},
    )
    (sale, *_) = (await api.ListRecurringSales(tenant_id="fernhill")).recurring_sales
    await night.UpdateRecurringSale(
        tenant_id="fernhill",
        recurring_sale={"id": sale.id, "quantity": 77, "payment_method": "Cash at Mossbank"},
        update_mask={"paths": ["quantity", "payment_method"]},
    )
    operator = await open_at("/events")

    await operator.send("Filter", {"Actor": "night shift", "From (UTC)": "2001-01-01"}, check=True)
    await operator.sees("by Night shift", "locale: en → pt-BR", "name changed")
    await operator.sees(f"quantity: {sale.quantity} → 77", "payment_method changed")
    assert "Mossbank" not in str([each.data for each in await api.events("fernhill")])

    await page.get_by_label("Type").select_option("tenant.updated")
    await operator.send("Filter", {"Tenant id": "fernhill"})
    await page.reload()
    await expect(page.locator(".timeline li")).to_have_count(1)
    await operator.send("Filter", {"To (UTC)": "2001-01-02"})
    await operator.sees("No event matches.")


async def test_following_the_overview(api, open_at, page):
    tenant = await api.new_tenant(name="Old Mill Bakeries")
    held = await api.subscribe(tenant, "pro")
    await api.consume(tenant, projects=9)
    await api.PauseSubscription(tenant_id=tenant, subscription_id=held.id, reason="Asked")
    operator = await open_at("")

    row = page.get_by_role("row").filter(has_text="Old Mill Bakeries")
    await expect(row).to_contain_text("Over the limit")
    await expect(row).to_contain_text("Subscription paused")
    assert await row.evaluate("row => row.offsetWidth <= row.closest('.card').offsetWidth")
    await operator.click("Batches stuck 2", check=False)
    await expect(page.locator("tbody tr")).to_have_count(2)

    await operator.click("Tenants", check=False)
    for query in ("bakeries", "keri"):
        await operator.send("Search", {"Find a tenant": query})
        await expect(page.locator("tbody a")).to_have_text(["Old Mill Bakeries"])


async def test_finding_an_order_whose_sale_is_deleted(api, open_at, page):
    (order, *_) = (await api.ListOrders(tenant_id="fernhill")).orders
    sale_id = order.items[0].recurring_sale_id
    await api.DeleteRecurringSale(tenant_id="fernhill", recurring_sale_id=sale_id)
    operator = await open_at("/orders?tenant=fernhill")

    await operator.send("Filter", {"Text": order.id})
    await expect(page.locator("tbody tr")).to_have_count(1)
    await operator.click("Overview", check=False)
    await operator.send("Search", {"Find a tenant": order.id})

    await operator.sees(order.id, "Sale deleted")
    await expect(page.locator(f"a[href*='{sale_id}']")).to_have_count(0)


async def test_a_delivery_shows_its_address_and_payload_but_no_secret(api, open_at, page, owner):
    await owner.execute(
        "UPDATE quotum.webhook_endpoints SET url = 'http://127.0.0.1:9/hooks/T0kEn77?key=hush'"
    )
    operator = await open_at("/deliveries?status=failed")

    await operator.click("payment.failed")

    await operator.sees("http://127.0.0.1:9/hooks/…?…", '"type": "payment.failed"', '"timestamp"')
    shown = await page.content()
    assert not any(secret in shown for secret in ("T0kEn77", "hush", "whsec_"))
